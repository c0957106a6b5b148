"""Maximum bipartite matching within many small parts of one large graph."""

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel


def match(first: Array, partners: Array, left: Array, right: Array) -> tuple[Array, Array, Array]:
    """Match the left vertices to the right ones, once for each row of the two selections.

    Left vertex i fits `partners[first[i]:first[i + 1]]`. Returns, for each row, the size of the
    maximum matching and the size when each right vertex takes two; and, for the last row, which
    left vertices are matched when it takes two, and which right vertices when it takes one.
    """
    sizes = np.zeros((len(left), 2), np.int64)
    work = np.zeros((3, left.shape[1]), np.int64)
    seats = np.zeros((right.shape[1], 4), np.int64)
    _match(first, partners, left, right, sizes, work, seats)
    return sizes, work[0] >= 0, seats[:, 3] > 0


@kernel
def _match(
    first: Array,
    partners: Array,
    left: Array,
    right: Array,
    sizes: Array,
    work: Array,
    seats: Array,
) -> None:
    """Kuhn's algorithm by breadth-first search: first with one seat a vertex, then with two.

    `left` is (rows, left vertices) and `right` (rows, right vertices), both boolean. `sizes`
    becomes (rows, 2), with 0 for an empty selection. A row of `seats` holds the two seats'
    occupants, when it was last visited, and whether it was matched in the first round.
    """
    seat_of = work[0]
    came_from = work[1]
    queue = work[2]
    never = 2**62
    for row in range(len(left)):
        for i in range(len(seat_of)):
            seat_of[i] = -1
        for j in range(len(seats)):
            seats[j, 0] = seats[j, 1] = -1
        size = 0
        for capacity in range(1, 3):
            for j in range(len(seats)):
                seats[j, 2] = -1 if right[row, j] else never
                seats[j, 3] = seats[j, 0] >= 0
            for start in range(len(seat_of)):
                if not left[row, start] or seat_of[start] >= 0:
                    continue
                queue[0], came_from[start] = start, -1
                taken = 0
                queued = 1
                free = -1
                i = start
                while taken < queued and free < 0:
                    i = queue[taken]
                    taken += 1
                    for k in range(first[i], first[i + 1]):
                        j = partners[k]
                        if seats[j, 2] >= start:
                            continue
                        seats[j, 2] = start
                        if seats[j, capacity - 1] < 0:
                            free = 2 * j + (seats[j, 0] >= 0)
                            break
                        for seat in range(capacity):
                            queue[queued], came_from[seats[j, seat]] = seats[j, seat], i
                            queued += 1
                if free < 0:
                    # What a failed search reached can never lead to a free seat.
                    for k in range(1, queued):
                        seats[seat_of[queue[k]] >> 1, 2] = never
                    continue
                size += 1
                while i >= 0:
                    seats[free >> 1, free & 1] = i
                    seat_of[i], free = free, seat_of[i]
                    i = came_from[i]
            sizes[row, capacity - 1] = size
