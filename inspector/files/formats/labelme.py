"""labelme's JSON, one file for each picture. Shapes are painted as labelme does, by Pillow."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from inspector.core import limits
from inspector.core.sample import Classes
from inspector.files.formats.shapes import Instance, Shapes, box_of, class_id
from inspector.geometry import Array

# In pixels, as labelme paints them.
_LINE_WIDTH = 10
_POINT_RADIUS = 5


@dataclass(frozen=True, eq=False)
class Labelme(Shapes):
    description = "labelme shapes"

    document: dict[str, Any]

    def size(self) -> tuple[int, int] | None:
        height, width = self.document.get("imageHeight"), self.document.get("imageWidth")
        return (int(height), int(width)) if height and width else None

    def class_names(self) -> dict[str, int | None]:
        # A file that is not sound is told of when it is painted.
        with suppress(LookupError, TypeError):
            return {str(shape["label"]).strip(): None for shape in self.document["shapes"]}
        return {}

    def instances(self, size: tuple[int, int], classes: Classes | None) -> Iterator[Instance]:
        from PIL import Image

        canvas = Image.new("1", size[::-1])
        for shape in self.document["shapes"]:
            own = class_id(self.path, str(shape["label"]).strip(), classes)
            rows, columns = box = box_of(*_draw(shape, canvas), size)
            corners = columns.start, rows.start, columns.stop, rows.stop
            if rows.start < rows.stop and columns.start < columns.stop:
                yield Instance(own, box, np.asarray(canvas.crop(corners)))
                canvas.paste(0, corners)


def _draw(shape: dict[str, Any], canvas: Any) -> tuple[Array, float]:
    """Returns its points, and how far it may reach beyond them."""
    from PIL import Image, ImageDraw

    draw = ImageDraw.Draw(canvas)
    reach: float = _LINE_WIDTH
    points = [(float(x), float(y)) for x, y in shape["points"]]
    if not np.abs(points).max() < 2 * limits.SIDE:
        raise ValueError("a point lies far outside the picture")
    kind = shape.get("shape_type") or "polygon"
    if kind in ("polygon", "oriented_rectangle", "rotation"):
        draw.polygon(points, fill=1, outline=1)
    elif kind == "rectangle":
        draw.rectangle([*np.min(points, axis=0), *np.max(points, axis=0)], fill=1, outline=1)
    elif kind in ("line", "linestrip"):
        draw.line(points, fill=1, width=_LINE_WIDTH)
    elif kind in ("circle", "point"):
        radius = math.dist(*points) if kind == "circle" else _POINT_RADIUS
        reach += radius
        x, y = points[0]
        draw.ellipse([x - radius, y - radius, x + radius, y + radius], fill=1, outline=1)
    elif kind == "mask":
        patch = Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"])
        reach += max(patch.size)
        canvas.paste(Image.fromarray(np.asarray(patch) > 0), (int(points[0][0]), int(points[0][1])))
    else:
        raise ValueError(f"there is no shape {kind!r}")
    return np.array(points), reach
