"""Which reader a file goes to. A new format is added here."""

from pathlib import Path
from typing import Any

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.files.formats.coco_sets import coco_samples, is_coco
from inspector.files.formats.graphs import GRAPHS, GraphFile, is_graph, read_graph, spacenet_samples
from inspector.files.formats.labelme import Labelme
from inspector.files.formats.rasters import ARRAYS, CONVERSIONS, PICTURES
from inspector.files.formats.run_lengths import run_length_samples
from inspector.files.formats.shapes import ShapeFile
from inspector.files.formats.text import read_json, read_text
from inspector.files.formats.vectors import VECTORS, read_vectors
from inspector.files.formats.yolo import Yolo

# In a folder, a tier counts only where those before it are absent: masks often lie beside notes,
# and nnU-Net's beside pickles that are no graphs.
SUFFIX_TIERS = (
    (*PICTURES, *ARRAYS, *VECTORS, *GRAPHS - {".pkl"}),
    (".pkl",),
    (".csv", ".json", *CONVERSIONS),
    (".txt",),
)


def samples_in(path: Path, truths: dict[str, Any], is_alone: bool) -> dict[str, Any] | None:
    """By name, the samples of a file that holds a whole set; None for a file of one.

    `truths` are the truth's, which name the pictures of COCO results. A JSON among many is one
    picture's, and is not opened yet.
    """
    suffix = path.suffix.lower()
    if suffix == ".csv":
        text = read_text(path, limits.GRAPH_FILE_BYTES)
        for reader in (spacenet_samples, run_length_samples):
            if (samples := reader(path, text)) is not None:
                return dict(samples)
        raise InputError(f"{path} needs the columns ImageId and WKT_Pix, or EncodedPixels.")
    if suffix == ".json" and is_alone:
        document = read_json(path, limits.GRAPH_FILE_BYTES)
        if is_coco(document):
            return dict(coco_samples(path, document, truths))
    return None


def shape_file_of(source: Any) -> ShapeFile | None:
    """The annotations in pixels that a source holds, if it is of that kind."""
    if not isinstance(source, Path):
        return source if isinstance(source, ShapeFile) else None
    if source.suffix.lower() == ".txt":
        return Yolo(source)
    if source.suffix.lower() == ".json":
        document = read_json(source, limits.GRAPH_FILE_BYTES)
        if isinstance(document, dict) and "shapes" in document:
            return Labelme(source, document)
    return None


def is_labelme(source: Any) -> bool:
    return isinstance(shape_file_of(source), Labelme)


def is_map(source: Any) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in (*VECTORS, ".json")


def read_geometry(
    source: Any, layer: str | None, field: str | None
) -> ShapeFile | GraphFile | None:
    """The shapes or lines that a source holds; None for a raster."""
    if shape_file := shape_file_of(source):
        return shape_file
    if is_map(source):
        return read_vectors(source, layer, field)
    return read_graph(source) if is_graph(source) else None
