import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from skimage import morphology

import inspector
from inspector.geometry.network.graph import Graph, rejoined
from inspector.geometry.network.matching import match
from inspector.geometry.network.paths import route_segments
from inspector.geometry.network.routes import Routes
from inspector.geometry.network.tracing import Skeleton, trace
from inspector.geometry.raster.bitmap import Bitmap
from inspector.scores.steps import networks
from tests import reference
from tests.scenes import roads


def test_kept_chains_are_rejoined_whichever_way_they_run():
    # Three arms from vertex 0, and a ring by way of 7 with a tail.
    arms = [[2, 1, 0], [4, 3, 0], [0, 5, 6], [7, 8, 9, 7], [7, 10]]
    starts = np.cumsum([0, *map(len, arms)])
    path, starts = rejoined(np.concatenate(arms), starts, np.array([1, 1, 0, 1, 0], bool))
    assert [chain.tolist() for chain in np.split(path, starts[1:-1])] == [
        [2, 1, 0, 3, 4],
        [7, 8, 9, 7],
    ]


def traced(*rows):
    return trace(Skeleton.of(Bitmap.where(np.array([[c == "#" for c in row] for row in rows]))))


def test_a_free_ring_is_kept_and_a_staircase_adds_no_length():
    ring = traced("#######", "#.....#", "#.....#", "#######")
    assert ring.node_count == 1
    assert ring.lengths.tolist() == [18]
    stairs = traced(*("." * 2 * i + "##" + "." * (20 - 2 * i) for i in range(11)))
    assert stairs.lengths == pytest.approx([np.hypot(21, 10)])


@pytest.mark.parametrize("seed", range(12))
def test_with_the_same_centrelines_a_flip_does_not_move_apls(seed, monkeypatch):
    truth, soft = roads(seed)
    lines = [morphology.thin(mask) for mask in (truth, soft > 0.5)]
    monkeypatch.setattr(networks, "thin", lambda mask, _: mask)
    scores = [
        inspector.evaluate(truth=turn(lines[0]), prediction=turn(lines[1]), radius=0)["apls"]
        for turn in (np.asarray, np.flipud, np.fliplr, np.transpose)
    ]
    assert scores == pytest.approx([scores[0]] * 4, abs=1e-9)


def test_short_dead_ends_go_and_their_junction_dissolves():
    graph = traced("#" * 25, *["." * 12 + "#" + "." * 12] * 5)
    assert graph.lengths.tolist() == [24]


def test_crossing_lines_stay_apart_and_a_repeat_counts_once():
    graph = Graph.of_segments(
        np.array([[0, 5, 10, 5], [5, 0, 5, 10], [10, 5, 0, 5], [5, 10, 5, 12.0]])
    )
    assert graph.node_count == 4
    assert sorted(graph.lengths) == [10, 12]


@pytest.mark.parametrize("seed", range(8))
def test_routes_equal_dijkstras(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((60, 2)) * 100
    # The dense ones outgrow the room first set aside for shortcuts.
    graph = Graph.of_segments(points[rng.integers(0, 60, (40 + 40 * seed, 2))].reshape(-1, 4))
    counts = rng.integers(0, 3, len(graph)) * (np.arange(len(graph)) < 80)
    places = graph.spread(counts, 1, counts + 1)
    lines = np.split(graph.points, graph.starts[1:-1])
    edges = [
        (("node", a), ("node", b), line) for (a, b), line in zip(graph.ends, lines, strict=True)
    ]
    known = reference.routes(edges, list(zip(places.edge, places.offset, strict=True)))
    expected = [[known[i].get(j, np.inf) for j in range(len(places))] for i in range(len(places))]
    assert Routes.of(graph).between(places, places) == pytest.approx(np.array(expected))
    for j in range(1, 8):
        course = route_segments(graph, places[[0, j]])
        drawn = np.hypot(*(course[:, 2:] - course[:, :2]).T).sum() if len(course) else np.inf
        assert drawn == pytest.approx(expected[0][j])


@pytest.mark.parametrize("seed", range(10))
def test_matchings_are_maximal(seed):
    rng = np.random.default_rng(seed)
    fits = rng.random((50, 25)) < 0.07
    left, right, table = rng.random((6, 50)) < 0.8, rng.random((6, 25)) < 0.8, csr_array(fits)
    sizes = match(table.indptr.astype(np.int64), table.indices.astype(np.int64), left, right)[0]
    for row, size in enumerate(sizes):
        part = fits[left[row]][:, right[row]]
        best = [
            (maximum_bipartite_matching(csr_array(np.tile(part, n))) >= 0).sum() for n in (1, 2)
        ]
        assert size.tolist() == best
