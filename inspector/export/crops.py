"""Small pictures of a place, drawn without Qt."""

from __future__ import annotations

import base64
from collections.abc import Sequence

import cv2
import numpy as np

from inspector.core.layers import HIGHLIGHT, NO_PHOTO, Area, Lines, Mark, Point
from inspector.core.view import Region
from inspector.files.formats.photos import Photo
from inspector.geometry import Array
from inspector.geometry.network.graph import polyline_segments

# OpenCV draws at a sixteenth of a pixel with so many further bits.
_SUBPIXEL_BITS = 4
# In pixels: the least that is shown around a place, and the margin beyond its reach.
_LEAST_HALF_SIDE = 70.0
_MARGIN = 45
_RING_MARGIN = 8


def region_around(place: Point, reach: float, shape: tuple[int, int] | None = None) -> Region:
    """A place with enough of its surroundings to judge it by.

    With the sample's `shape`, it stays within that.
    """
    half = max(_LEAST_HALF_SIDE, 1.15 * reach + _MARGIN)
    region = place[0] - half, place[1] - half, 2 * half, 2 * half
    return within(region, shape) if shape else region


def within(region: Region, shape: tuple[int, int]) -> Region:
    """A square region, moved and shrunk so as to show as little as it can beyond the sample."""
    side = min(region[2], max(shape))
    left, top = (
        (length - side) / 2
        if side > length
        else min(max(0, start + (region[2] - side) / 2), length - side)
        for start, length in zip(region[:2], shape[::-1], strict=True)
    )
    return left, top, side, side


def ring(place: Point, reach: float) -> Lines:
    angles = np.linspace(0, 2 * np.pi, 65)
    points = place + (reach + _RING_MARGIN) * np.column_stack([np.cos(angles), np.sin(angles)])
    return Lines("", HIGHLIGHT, polyline_segments(points), 1)


def crop(
    photo: Photo | None,
    shape: tuple[int, int],
    region: Region,
    side: int,
    marks: Sequence[Mark] = (),
) -> Array:
    """RGB, `side` pixels square. Of the marks, lines and areas are drawn."""
    left, top, width, _ = region
    scale = side / width
    columns, rows = (start + (np.arange(side) + 0.5) / scale for start in (left, top))
    is_inside = np.outer((rows >= 0) & (rows < shape[0]), (columns >= 0) & (columns < shape[1]))
    picture = np.full((side, side, 3), NO_PHOTO, np.uint8)
    if photo is not None:
        # Red errors are lost on a red photo.
        is_grey = photo.is_red and any(isinstance(mark, Area) for mark in marks)
        photo = photo.for_width(scale * shape[1])
        down, across = np.divide(photo.planes[0].shape, shape)
        matrix = np.array(
            [
                [across / scale, 0, columns[0] * across - 0.5],
                [0, down / scale, rows[0] * down - 0.5],
            ]
        )
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        planes = [
            cv2.warpAffine(plane, matrix, (side, side), flags=flags) for plane in photo.planes
        ]
        if is_grey:
            planes = [planes[1] // 3 * 2]  # Green, which shows vessels best.
        picture[is_inside] = np.dstack(planes)[is_inside]
    for mark in marks:
        if isinstance(mark, Area):
            at = np.broadcast_arrays(
                rows.clip(0, shape[0] - 1).astype(int)[:, None],
                columns.clip(0, shape[1] - 1).astype(int),
            )
            covered = mark.mask.at(at[0].ravel(), at[1].ravel()).reshape(side, side) & is_inside
            opacity = 0.3 if mark.is_light else 0.85
            picture[covered] = (1 - opacity) * picture[covered] + opacity * np.array(mark.colour)
        elif isinstance(mark, Lines):
            ends = (mark.segments.reshape(-1, 2, 2) - (left, top)) * scale - 0.5
            ends = ends[((ends.max(axis=1) >= 0) & (ends.min(axis=1) < side)).all(axis=1)]
            fine = list(np.rint(ends * 2**_SUBPIXEL_BITS).astype(np.int32))
            cv2.polylines(picture, fine, False, mark.colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)
    return picture


def data_url(picture: Array) -> str:
    jpeg = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
