"""labelme's JSON, one file for each image. Shapes are drawn as labelme does, by Pillow."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from inspector.core.errors import InputError
from inspector.files.formats.raster import Size
from inspector.files.formats.shapes import (
    Annotation,
    Label,
    ShapeFile,
    ShapeFormat,
    ShapeList,
    box_of,
    check_outline,
    converted,
)

# In pixels, as labelme draws them.
_LINE_WIDTH = 10
_POINT_RADIUS = 5
_POLYGONS = ("polygon", "oriented_rectangle", "rotation")


class _Shape(Struct):
    label: str | int
    points: Annotated[list[tuple[float, float]], Meta(min_length=1)]
    shape_type: str | None = None
    # A PNG, which the file holds as base64.
    mask: bytes | None = None


class _Document(Struct, rename="camel"):
    shapes: list[_Shape]
    image_height: Annotated[int, Meta(ge=0)] | None = None
    image_width: Annotated[int, Meta(ge=0)] | None = None


@dataclass(frozen=True, eq=False)
class Labelme(ShapeFile):
    format = ShapeFormat("labelme shapes", is_ordered=True)

    document: dict[str, Any]

    def _content(self) -> _Document:
        return converted(self.document, _Document, self.path, "labelme")

    def size(self) -> Size | None:
        content = self._content()
        height, width = content.image_height, content.image_width
        return (height, width) if height and width else None

    def read(self, size: Size, is_truth: bool) -> ShapeList:
        return self.listing(size, self._annotations(size))

    def _annotations(self, size: Size) -> Iterator[Annotation]:
        from PIL import Image

        canvas = Image.new("1", size[::-1])
        for shape in self._content().shapes:
            check_outline(self.path, np.array(shape.points))
            reach = self._draw(shape, canvas)
            rows, columns = box = box_of(np.array(shape.points), reach, size)
            corners = columns.start, rows.start, columns.stop, rows.stop
            if rows.start < rows.stop and columns.start < columns.stop:
                pixels = np.asarray(canvas.crop(corners), np.uint8) > 0
                yield Annotation(Label.of(shape.label), box, pixels)
                canvas.paste(0, corners)

    def _draw(self, shape: _Shape, canvas: Any) -> float:
        """Returns how far the shape may reach beyond its points."""
        from PIL import ImageDraw

        draw = ImageDraw.Draw(canvas)
        points = shape.points
        kind = shape.shape_type or "polygon"
        if kind in _POLYGONS and len(points) > 1:
            draw.polygon(points, fill=1, outline=1)
        elif kind == "rectangle":
            draw.rectangle([*np.min(points, axis=0), *np.max(points, axis=0)], fill=1, outline=1)
        elif kind in ("line", "linestrip"):
            draw.line(points, fill=1, width=_LINE_WIDTH)
        elif kind == "point" or (kind == "circle" and len(points) == 2):
            radius = math.dist(*points) if kind == "circle" else _POINT_RADIUS
            x, y = points[0]
            draw.ellipse([x - radius, y - radius, x + radius, y + radius], fill=1, outline=1)
            return radius + 1
        elif kind == "mask" and shape.mask:
            mask = self._embedded_mask(shape.mask, canvas.size)
            canvas.paste(mask, (int(points[0][0]), int(points[0][1])))
            return max(mask.size) + 1
        else:
            raise InputError(f'{self.path} has a shape "{kind}" that is unknown or not complete.')
        return _LINE_WIDTH

    def _embedded_mask(self, png: bytes, image_size: tuple[int, int]) -> Any:
        from PIL import Image, PngImagePlugin

        try:
            mask = PngImagePlugin.PngImageFile(io.BytesIO(png))
            if mask.width <= 2 * image_size[0] and mask.height <= 2 * image_size[1]:
                return Image.fromarray(np.atleast_3d(np.asarray(mask))[..., 0] > 0)
        except (OSError, ValueError, SyntaxError):
            raise InputError(f"{self.path} has a mask that is not a valid PNG.") from None
        raise InputError(
            f"{self.path} has a mask of {mask.width:,} × {mask.height:,}, which is far larger "
            "than its image."
        )
