"""The scores, written as plainly as their definitions. They share no code with the product."""

import math
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
from scipy import ndimage
from shapely import LineString, Point
from skimage import measure
from skimage.morphology import disk, skeletonize, thin

TIE = 1e-7


def share(part, whole):
    return part / whole if whole else math.nan


def harmonic(a, b):
    return 0.0 if 0 in (a, b) else 2 * a * b / (a + b)


def dilate(mask, radius):
    return ndimage.binary_dilation(mask, disk(radius))


def pixel_scores(truth, predicted, valid):
    tp, fp, fn, tn = (
        int((t & p & valid).sum())
        for t, p in (
            (truth, predicted),
            (~truth, predicted),
            (truth, ~predicted),
            (~truth, ~predicted),
        )
    )
    return {
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
        "iou": share(tp, tp + fp + fn),
        "miou": mean_iou(truth[valid], predicted[valid]),
        "dice": share(2 * tp, 2 * tp + fp + fn),
        "precision": share(tp, tp + fp),
        "recall": share(tp, tp + fn),
        "accuracy": share(tp + tn, valid.sum()),
    }


def mean_iou(truth, predicted, void=()):
    classes = set(np.union1d(truth, predicted).tolist()) - set(void)
    return np.mean(
        [
            ((truth == c) & (predicted == c)).sum() / ((truth == c) | (predicted == c)).sum()
            for c in classes
        ]
    )


def weighted_roc(truth, predicted, valid):
    rates = []
    for region in (truth, ~truth):
        depth = ndimage.distance_transform_cdt(region, "taxicab")[region & valid]
        weight = depth.max() - depth if np.ptp(depth) else np.ones_like(depth)
        rates.append(weight[predicted[region & valid]].sum() / weight.sum())
    wtpr, wfpr = rates
    return {"wtpr": wtpr, "wfpr": wfpr, "wroc": 1 - math.hypot(wfpr, 1 - wtpr) / math.sqrt(2)}


def pixel_graph(skeleton):
    """Nodes are (y, x), so that they sort in reading order."""
    graph = nx.Graph()
    graph.add_nodes_from(map(tuple, np.argwhere(skeleton).tolist()))
    for y, x in list(graph):
        for dy, dx in ((0, 1), (1, -1), (1, 0), (1, 1)):
            has_corner = dy and dx and ((y + dy, x) in graph or (y, x + dx) in graph)
            if (y + dy, x + dx) in graph and not has_corner:
                graph.add_edge((y, x), (y + dy, x + dx))
    return graph


def chains(graph, order=lambda v: v):
    """Paths between the vertices that do not have two neighbours; then the free rings."""
    left, found = nx.MultiGraph(graph), []
    for origin in sorted(graph, key=lambda v: (graph.degree(v) == 2, order(v))):
        while left.degree(origin):
            path = [origin]
            while len(path) == 1 or (graph.degree(path[-1]) == 2 and path[-1] != origin):
                path.append(min(left[path[-1]]))
                left.remove_edge(path[-2], path[-1])
            found.append(path)
    return found


def junctions(graph):
    return list(nx.connected_components(graph.subgraph(v for v in graph if graph.degree(v) > 2)))


def length(points):
    return sum(math.dist(a, b) for a, b in pairwise(points))


def segments(skeleton, segment_length):
    """Sets of pixels. A junction goes to the first segment that touches it."""
    graph = pixel_graph(skeleton)
    node_of = {pixel: node for node in junctions(graph) for pixel in node}
    found, owner = {}, {}
    for number, path in enumerate(chains(graph)):
        if len(path) == 2 and all(pixel in node_of for pixel in path):
            continue
        count = max(1, round(length(path) / segment_length))
        for i, pixel in enumerate(path):
            part = min(count - 1, int(length(path[: i + 1]) / length(path) * count + TIE))
            for member in node_of.get(pixel, [pixel]):
                owner[member] = min(owner.get(member, (number, part)), (number, part))
    for pixel in graph:
        found.setdefault(owner.get(pixel, ("alone", min(node_of.get(pixel, [pixel])))), []).append(
            pixel
        )
    return list(found.values())


def centreline_scores(truth, predicted, valid, radius, tolerance, segment_length):
    line, guessed = thin(dilate(truth, radius)), thin(dilate(predicted, radius))
    cut = [[p for p in segment if valid[p]] for segment in segments(line, segment_length)]
    cut = [segment for segment in cut if segment]
    line, guessed = line & valid, guessed & valid
    near_truth, near_guess = dilate(truth, tolerance), dilate(predicted, tolerance)
    c, k = (
        share((line & near_guess).sum(), line.sum()),
        share((guessed & near_truth).sum(), guessed.sum()),
    )
    whole, ideal = (
        [s for s in cut if all(cover[p] for p in s)] for cover in (near_guess, near_truth)
    )
    return {
        "completeness": c,
        "correctness": k,
        "quality": 0.0 if 0 in (c, k) else c * k / (c + k - c * k),
        "completeness_ceiling": share((line & near_truth).sum(), line.sum()),
        "connected_share": share(len(whole), len(cut)),
        "connectivity": share(2 * sum(map(len, whole)), line.sum() + guessed.sum()),
        "connectivity_ceiling": share(sum(map(len, ideal)), line.sum()),
    }


def simplify(path, place, inward):
    chord = LineString([place[path[0]], place[path[-1]]])
    far = {vertex: chord.distance(Point(place[vertex])) ** 2 for vertex in path[1:-1]}
    if max(far.values(), default=0) <= 1 + TIE:
        return [path[0], path[-1]]

    def preference(v):
        along = chord.project(Point(place[v]), normalized=True) if chord.length else 0
        return inward(v)[0], round(abs(along - 0.5), 5), v

    i = path.index(min((v for v in far if far[v] > max(far.values()) - TIE), key=preference))
    return simplify(path[: i + 1], place, inward)[:-1] + simplify(path[i:], place, inward)


def trace(mask, radius):
    """Edges as (first node, last node, points)."""
    pixels = pixel_graph(thin(dilate(mask, radius)))
    groups = {pixel: node for node in junctions(pixels) for pixel in node}
    vertex = {pixel: min(groups.get(pixel, [pixel])) for pixel in pixels}
    place = {vertex[p]: np.mean(list(groups.get(p, [p])), axis=0)[::-1] + 0.5 for p in pixels}
    graph = nx.MultiGraph((vertex[a], vertex[b]) for a, b in pixels.edges if vertex[a] != vertex[b])
    for path in [p for p in chains(graph) if min(graph.degree(p[0]), graph.degree(p[-1])) <= 2]:
        if length([place[v] for v in path]) < 10 - TIE:
            graph.remove_edges_from(pairwise(path))

    def inward(v):
        return round(math.dist(place[v], np.divide(mask.shape[::-1], 2)), 8), v

    paths = chains(graph, inward)
    return [(p[0], p[-1], [place[v] for v in simplify(p, place, inward)]) for p in paths]


def edges_of(graph):
    """Of a networkx graph whose nodes are (x, y)."""
    turned = nx.relabel_nodes(graph, lambda node: node[::-1])
    return [(path[0], path[-1], [vertex[::-1] for vertex in path]) for path in chains(turned)]


def routes(edges, places):
    """Route lengths between (edge, offset) places, by their index."""
    graph = nx.MultiGraph()
    for number, (first, last, points) in enumerate(edges):
        stops = sorted(
            (place[1], i) for i, place in enumerate(places) if place and place[0] == number
        )
        for (a, u), (b, v) in pairwise([(0, first), *stops, (length(points), last)]):
            graph.add_edge(u, v, weight=max(0, b - a))
    return dict(nx.all_pairs_dijkstra_path_length(graph))


def land(point, edges, reach, centre):
    options = []
    for number, (_, _, points) in enumerate(edges):
        for i, ends in enumerate(pairwise(points)):
            run = LineString(ends).project(point)
            at = LineString(ends).interpolate(run)
            out = at.distance(centre) if centre else 0
            order = tuple(round(value, 6) for value in (at.distance(point), out, at.y, at.x))
            options.append((order, (number, length(points[: i + 1]) + run)))
    return min(options)[1] if options and min(options)[0][0] <= reach else None


def apls_direction(source, other, snap, spacing, centre):
    nodes = {}
    for number, (first, last, points) in enumerate(source):
        size = length(points)
        nodes |= {first: (number, 0), last: (number, size)}
        count = max(2, math.ceil((size - TIE) / spacing)) if size >= 0.75 * spacing - TIE else 1
        nodes |= {(number, k, "between"): (number, size * k / count) for k in range(1, count)}
    places = list(nodes.values())
    landings = [
        land(LineString(source[e][2]).interpolate(offset), other, snap, centre)
        for e, offset in places
    ]
    here, there, penalties = routes(source, places), routes(other, landings), []
    for i, j in combinations(range(len(places)), 2):
        if j in here[i]:
            penalties.append(
                min(1, abs(here[i][j] - there.get(i, {}).get(j, math.inf)) / here[i][j])
            )
    return 1 - share(sum(penalties), len(penalties))


def apls(truth, predicted, snap, spacing, centre=None):
    there, back = (
        apls_direction(truth, predicted, snap, spacing, centre),
        apls_direction(predicted, truth, snap, spacing, centre),
    )
    if bool(truth) != bool(predicted):
        there = back = 0.0
    return {
        "apls": harmonic(there, back),
        "apls_truth_to_prediction": there,
        "apls_prediction_to_truth": back,
    }


def topology(truth, predicted):
    a, b = skeletonize(truth), skeletonize(predicted)
    pieces = [measure.label(mask, connectivity=2).max() for mask in (truth, predicted)]
    holes = [
        n - measure.euler_number(mask, 2)
        for n, mask in zip(pieces, (truth, predicted), strict=True)
    ]
    return {
        "cldice": harmonic(
            share((a & predicted).sum(), a.sum()), share((b & truth).sum(), b.sum())
        ),
        "betti0_error": abs(pieces[0] - pieces[1]),
        "betti1_error": abs(holes[0] - holes[1]),
    }


def mask_scores(
    truth,
    probability,
    valid,
    threshold,
    radius,
    tolerance,
    segment_length,
    pixel_size,
    snap,
    spacing,
):
    truth, predicted = truth & valid, (probability > threshold) & valid
    graphs = (
        [(a, b, np.multiply(points, pixel_size)) for a, b, points in trace(mask, radius)]
        for mask in (truth, predicted)
    )
    return (
        pixel_scores(truth, predicted, valid)
        | weighted_roc(truth, predicted, valid)
        | centreline_scores(truth, predicted, valid, radius, tolerance, segment_length)
        | apls(*graphs, snap, spacing, Point(np.divide(truth.shape[::-1], 2)))
        | topology(truth, predicted)
    )


def topo(truth, predicted, reach):
    def direction(points, offset):
        i = next((i for i in range(1, len(points)) if length(points[: i + 1]) >= offset), -1)
        return np.subtract(points[i], points[i - 1]) / math.dist(points[i], points[i - 1])

    def described(edges, places):
        return [
            (LineString(edges[e][2]).interpolate(o), direction(edges[e][2], o)) for e, o in places
        ]

    def samples(edges):
        counts = [max(1, math.floor(length(edge[2]) / (50 / 9) + 0.5)) for edge in edges]
        return [
            (e, length(edges[e][2]) * (k + 0.5) / n) for e, n in enumerate(counts) for k in range(n)
        ]

    def matching(pairs):
        return len(nx.bipartite.hopcroft_karp_matching(nx.Graph(pairs), {a for a, _ in pairs})) // 2

    seeds = []
    for e, (_, _, points) in enumerate(truth):
        n = max(1, math.floor(length(points) / (500 / 9))) if length(points) >= 250 / 9 else 0
        seeds += [(e, length(points) * k / (n + 1)) for k in range(1, n + 1)] * (
            1 + (len(points) == 2)
        )
    landings = []
    for point, heading in described(truth, seeds):
        options = [
            (
                LineString(ends).distance(point),
                e,
                length(points[: i + 1]) + LineString(ends).project(point),
            )
            for e, (_, _, points) in enumerate(predicted)
            for i, ends in enumerate(pairwise(points))
            if abs(heading @ direction(ends, 0)) > 0.96
        ]
        landings.append(min(options)[1:] if options and min(options)[0] < 100 / 9 else None)
    holes, marbles, n = samples(truth), samples(predicted), len(seeds)
    here, there = routes(truth, seeds + holes), routes(predicted, landings + marbles)
    described_holes = described(truth, holes)
    fits = [
        (h, m)
        for m, (b, v) in enumerate(described(predicted, marbles), n)
        for h, (a, u) in enumerate(described_holes, n)
        if a.distance(b) <= 100 / 9 and abs(u @ v) > 0.71
    ]
    results = []
    for i, (point, _) in enumerate(described(truth, seeds)):
        if landings[i]:
            near_holes = {h for h in range(n, n + len(holes)) if here[i].get(h, math.inf) <= reach}
            near_marbles = {
                m for m in range(n, n + len(marbles)) if there[i].get(m, math.inf) <= reach
            }
            near = [(h, m) for h, m in fits if h in near_holes and m in near_marbles]
            recall = matching([((h, 0), m) for h, m in near]) / len(near_holes)
            precision = matching([((h, seat), m) for h, m in near for seat in (0, 1)]) / len(
                near_marbles
            )
            results.append((-precision, point.y, point.x, i, recall))
    kept = []
    for precision, _, _, i, recall in sorted(results):
        if -precision >= 0.9 or all(there[i].get(j, math.inf) >= 200 / 9 for j, _, _ in kept):
            kept.append((i, -precision, recall))
    p, r = share(sum(k[1] for k in kept), len(kept)), sum(k[2] for k in kept) / n
    return {"topo_precision": p, "topo_recall": r, "topo_f1": harmonic(p, r)}
