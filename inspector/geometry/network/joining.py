"""Joining the dead ends of lines to whatever lies a short way ahead."""

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import polyline_segments
from inspector.geometry.network.tracing import Skeleton, trace
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import bands
from inspector.geometry.raster.thinning import thin

# In pixels: how much of a line tells its heading.
_TAIL = 12
# So that of equally probable paths the straightest wins, and none is impossible.
_COST_OF_A_TURN = 0.3
_LEAST_PROBABILITY = 0.01


def joined(mask: Bitmap, probability: Array, scale: float, longest_gap: int) -> Bitmap:
    """With a line of the mask's own width along each most probable path. `scale` stands for 1."""
    graph = trace(Skeleton.of(thin(mask)))
    tips, headings = graph.dead_ends(_TAIL)
    pixels = np.ascontiguousarray(mask.array())
    paths = np.zeros((len(tips), longest_gap + 3, 2))
    counts = np.zeros(len(tips), np.int64)
    size = longest_gap + 2, 2 * longest_gap + 5
    scratch = np.empty(size), np.empty(size, np.int64)
    _find_paths(
        pixels, np.ascontiguousarray(probability), scale, tips, headings, scratch, paths, counts
    )
    found = [
        polyline_segments(path[:count]) for path, count in zip(paths, counts, strict=True) if count
    ]
    if not found:
        return mask
    width = max(1.5, mask.count / graph.lengths.sum())
    return mask | Bitmap.where(bands(np.vstack(found), width, mask.shape))


@kernel
def _find_paths(
    pixels: Array,
    probability: Array,
    scale: float,
    tips: Array,
    headings: Array,
    scratch: tuple[Array, Array],
    paths: Array,
    counts: Array,
) -> None:
    """For each tip: out of the mask along its heading, then Viterbi within a cone until mask again.

    Row i of the scratch tables is i pixels ahead, and its columns go across. `paths` is (tips,
    points, 2), from the far end back to the tip; `counts` stays 0 where nothing is in reach.
    """
    cost, came_from = scratch
    steps, lanes = cost.shape
    middle = lanes // 2
    height, width = pixels.shape
    for tip in range(len(tips)):
        dx, dy = np.cos(headings[tip]), np.sin(headings[tip])
        x0, y0 = tips[tip, 0], tips[tip, 1]
        while 0 <= x0 + dx < width and 0 <= y0 + dy < height and pixels[int(y0 + dy), int(x0 + dx)]:
            x0 += dx
            y0 += dy
        cost[:] = np.inf
        cost[0, middle] = 0
        best = np.inf
        end_step = 0
        end_lane = 0
        for step in range(1, steps):
            for lane in range(middle - step // 2, middle + step // 2 + 1):
                x = x0 + step * dx - (lane - middle) * dy
                y = y0 + step * dy + (lane - middle) * dx
                if not (0 <= x < width and 0 <= y < height):
                    continue
                so_far = np.inf
                for before in range(lane - 1, lane + 2):
                    through = cost[step - 1, before] + _COST_OF_A_TURN * abs(before - lane)
                    if through < so_far:
                        so_far, came_from[step, lane] = through, before
                if not pixels[int(y), int(x)]:
                    chance = max(_LEAST_PROBABILITY, probability[int(y), int(x)] / scale)
                    cost[step, lane] = so_far - np.log(chance)
                elif so_far < best:
                    best = so_far
                    end_step = step
                    end_lane = lane
        if end_step:
            lane = end_lane
            for step in range(end_step, -1, -1):
                paths[tip, end_step - step, 0] = x0 + step * dx - (lane - middle) * dy
                paths[tip, end_step - step, 1] = y0 + step * dy + (lane - middle) * dx
                lane = came_from[step, lane]
            paths[tip, end_step + 1] = tips[tip]
            counts[tip] = end_step + 2
