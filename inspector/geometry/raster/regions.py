"""The connected pieces of a mask."""

from __future__ import annotations

import cv2
import numpy as np

from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap


def numbered(mask: Bitmap, connectivity: int = 8) -> tuple[int, Array]:
    """How many pieces there are, and for each pixel its piece's number from 1."""
    pixels = mask.uint8()
    count, index = cv2.connectedComponents(pixels, connectivity=connectivity)
    return count - 1, index


def pieces_holding(mask: Bitmap, *others: Bitmap) -> Bitmap:
    """The 8-connected pieces of a mask that hold a pixel of each of the others."""
    count, index = numbered(mask)
    kept = np.ones(count + 1, bool)
    for other in others:
        kept &= np.bincount(index[(other & mask).array()], minlength=count + 1) > 0
    return _chosen(mask, index, kept)


def without_small_pieces(mask: Bitmap, least_area: int) -> Bitmap:
    count, index = numbered(mask)
    return _chosen(mask, index, np.bincount(index[mask.array()], minlength=count + 1) >= least_area)


def _chosen(mask: Bitmap, index: Array, kept: Array) -> Bitmap:
    pixels = mask.array().copy()
    pixels[pixels] = kept[index[pixels]]
    return Bitmap.where(pixels)


def rim(mask: Bitmap) -> Bitmap:
    """The pixels that have a 4-neighbour outside the mask, within the picture."""
    return mask & (~mask).dilated(1)
