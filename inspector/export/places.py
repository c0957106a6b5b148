"""Failures and verdicts as CSV or GeoJSON, in map coordinates where there are any."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.features import shapes

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.core.sample import Georeference
from inspector.core.settings import Settings
from inspector.core.version import __version__
from inspector.diagnosis.failure import Failure
from inspector.diagnosis.failures import list_failures
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.formats.georeference import LONLAT, apply, reproject
from inspector.files.formats.rasters import without_georeference_warning
from inspector.files.writing import to_json, write_csv, write_text
from inspector.geometry import Array
from inspector.geometry.network.graph import Graph
from inspector.scores.steps.masks import focus, unit, uses_best_class
from inspector.scores.steps.models import model_case, on_its_own_grid

FEATURE_FORMATS = (".geojson", ".csv")


@dataclass(frozen=True, eq=False)
class Feature:
    properties: dict[str, Any]
    geometry: dict[str, Any]


def on_map(xy: Array, georeference: Georeference | None) -> list[list[float]]:
    """Lon/lat; or what lets a GIS lay them over the raster: its own units, or pixels with y up."""
    if georeference is None:
        return (xy * (1, -1)).tolist()
    xy = apply(georeference.transform, xy)
    return (xy if georeference.crs is None else reproject(xy, georeference.crs, LONLAT)).tolist()


def lonlat_of(place: Point, georeference: Georeference | None) -> Point | None:
    x, y = on_map(np.array([place]), georeference)[0]
    return (x, y) if georeference and georeference.crs is not None else None


def position_cells(place: Point, lonlat: Point | None) -> dict[str, float]:
    return {
        "x": round(place[0], 2),
        "y": round(place[1], 2),
        **({"lon": lonlat[0], "lat": lonlat[1]} if lonlat else {}),
    }


def _outline(failure: Failure) -> list[Array]:
    if failure.region is not None:
        region = failure.region.view(np.uint8)
        corner = failure.box[1].start, failure.box[0].start
        with without_georeference_warning():
            pieces = [piece for piece, _ in shapes(region, failure.region)]
        return [np.add(ring, corner) for piece in pieces for ring in piece["coordinates"]]
    assert failure.run is not None
    graph = Graph.of_segments(failure.run.segments)
    return (
        np.split(graph.points, graph.starts[1:-1])
        if len(graph)
        else [failure.run.xy[[0, 0]] + ((-0.5, 0), (0.5, 0))]
    )


def _failure_feature(case: Case, rank: int, failure: Failure) -> Feature:
    georeference = case.sample.georeference
    # Two graphs in pixels lie on a grid around them; their places are given as they were stored.
    left, top = case.sample.corner
    place = failure.place[0] + left, failure.place[1] + top
    properties = {
        "sample": case.sample.name,
        "rank": rank,
        "kind": failure.kind,
        "length_m" if failure.run else "area_m2": failure.size,
        **{f"{name}_gain": gain for name, gain in failure.gains.items()},
        "estimated": failure.is_estimate,
        "count": len(failure.members) or 1,
        "unit": unit(case),
        "closes_at_threshold": failure.closing_threshold,
        "closes_at_radius": failure.closing_radius,
        **position_cells(place, lonlat_of(place, georeference)),
        "threshold": None if uses_best_class(case) else case.settings.threshold,
        "protocol": case.settings.protocol,
    }
    if case.sample.classes.are_many:
        properties["class"] = case.sample.classes.name(focus(case))
    if case.settings.post_processing:
        properties["post_processing"] = case.settings.post_processing
    if case.sample.prediction_edits or case.sample.truth_edits:
        properties["edited"] = True
    lines = [on_map(np.add(line, (left, top)), georeference) for line in _outline(failure)]
    return Feature(properties, {"type": "MultiLineString", "coordinates": lines})


def model_failures(kind: str, model: str, case: Case) -> list[Feature]:
    """`case` is that model's."""
    try:
        failures = list_failures(case, kind)
    except Unscorable:
        return []  # The scores carry the notice.
    features = [_failure_feature(case, rank, failure) for rank, failure in enumerate(failures, 1)]
    if len(case.sample.models) > 1:
        for feature in features:
            feature.properties["model"] = model
    return features


def sample_failures(kind: str, case: Case) -> list[Feature]:
    return [
        feature
        for model, prediction in case.sample.models.items()
        if prediction is not None
        for feature in model_failures(kind, model, on_its_own_grid(model_case(case, model)))
    ]


def write_features(
    path: Path,
    features: Sequence[Feature],
    settings: Settings,
    encoding: SetEncoding,
    columns: Sequence[str] = ("sample",),
) -> None:
    if path.suffix.lower() == ".csv":
        write_csv(path, [feature.properties for feature in features], columns)
        return
    collection = {
        "type": "FeatureCollection",
        "version": __version__,
        "settings": settings.given(),
        "reading": str(encoding),
        "notices": encoding.notices,
        "features": [{"type": "Feature", **vars(feature)} for feature in features],
    }
    write_text(path, to_json(collection, is_indented=False))
