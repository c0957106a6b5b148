"""The steps that turn each side into one map of classes, and into a mask of the focus class."""

import math
from enum import StrEnum

import numpy as np

from inspector.core import limits
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.sample import NO_CLASS, Patch, Side, patched
from inspector.core.settings import USUAL_THRESHOLD
from inspector.core.shapes import Confidences, paint
from inspector.core.softmax import Softmax, best_class
from inspector.geometry import Array
from inspector.geometry.network.joining import joined
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import bands
from inspector.geometry.raster.regions import pieces_holding, without_small_pieces


class Role(StrEnum):
    TRUTH = "truth"
    PREDICTION = "prediction"

    @property
    def other(self) -> "Role":
        return Role.PREDICTION if self is Role.TRUTH else Role.TRUTH


TRUTH = Role.TRUTH
PREDICTION = Role.PREDICTION


def side(case: Case, role: Role) -> Side:
    found = case.sample.truth if role is TRUTH else case.sample.prediction
    if found is None:
        raise Unscorable("there is no prediction")
    return found


def edits(case: Case, role: Role) -> tuple[Patch, ...]:
    return case.sample.truth_edits if role is TRUTH else case.sample.prediction_edits


def focus(case: Case) -> int:
    wanted = case.settings.focus_class
    return case.sample.default_focus if wanted is None else case.sample.classes.find(wanted)


def pixel_size(case: Case) -> tuple[float, float]:
    return case.settings.pixel_size or case.sample.pixel_size or (1.0, 1.0)


def has_pixel_size(case: Case) -> bool:
    return bool(case.settings.pixel_size or case.sample.pixel_size)


def has_many_classes(case: Case) -> bool:
    prediction = case.sample.prediction
    classes = case.sample.classes
    has_labels = prediction is not None and prediction.labels is not None
    return classes.are_many and has_labels and not classes.may_overlap


def has_best_class(prediction: Side | None, may_overlap: bool) -> bool:
    """Whether a prediction takes each pixel's best class where no threshold is given."""
    if prediction is None or prediction.labels is None or may_overlap:
        return False
    return prediction.probability is not None and prediction.shapes is None


def uses_best_class(case: Case) -> bool:
    sample = case.sample
    return (
        has_best_class(sample.prediction, sample.classes.may_overlap) and case.settings.best_class
    )


def unit(case: Case) -> str:
    return "m" if has_pixel_size(case) else "px"


def drawable_shape(case: Case) -> tuple[int, int]:
    """Two graphs can span more than any raster; their routes can still be compared."""
    height, width = case.sample.shape
    if height * width > limits.PIXELS or max(height, width) > limits.SIDE:
        raise Unscorable(f"the graphs span {width:,} × {height:,} pixels, too many to draw")
    return height, width


def full_scale(probability: Array) -> int:
    """The stored value that means probability 1."""
    return np.iinfo(probability.dtype).max if probability.dtype.kind == "u" else 1


def stored_threshold(probability: Array, threshold: float) -> float:
    """The stored value that a pixel has to exceed."""
    scale = full_scale(probability)
    if scale == 1:
        return threshold
    nearest = round(threshold * scale)
    return nearest if nearest / scale <= threshold else nearest - 1


def above(probability: Array, threshold: float) -> Bitmap:
    limit = stored_threshold(probability, threshold)
    return Bitmap.where(probability, lambda values: values > limit)


def _plane_of(case: Case, class_id: int) -> int | None:
    prediction = case.sample.prediction
    if prediction is None or prediction.probability is None:
        return None
    ids = prediction.ids or (focus(case),)
    return ids.index(class_id) if class_id in ids else None


def focus_probability(case: Case) -> Array | None:
    """The stored probabilities of the focus class, where the prediction has them."""
    prediction = case.sample.prediction
    if prediction is None or prediction.probability is None:
        return None
    if (plane := _plane_of(case, focus(case))) is not None:
        return prediction.probability[plane]
    if prediction.labels is None or (prediction.has_implied_background and focus(case) == 0):
        return None
    # Among many classes, one that has no plane has no chance.
    return np.zeros(case.sample.shape, np.uint8)


def focus_logits(case: Case) -> Array | None:
    """The focus class's log-odds, where the prediction has logits."""
    prediction = side(case, PREDICTION)
    if (plane := _plane_of(case, focus(case))) is None:
        return None
    if isinstance(prediction.probability, Softmax):
        return prediction.probability.log_odds(plane)
    return None if prediction.logits is None else prediction.logits[plane]


def log_odds(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))


def _plane_above(prediction: Side, plane: int, threshold: float) -> Bitmap:
    """Logits are cut as logits, because a sigmoid rounds them."""
    if prediction.logits is not None:
        limit = log_odds(threshold)
        return Bitmap.where(prediction.logits[plane], lambda values: values > limit)
    assert prediction.probability is not None
    return above(prediction.probability[plane], threshold)


@step
def labelled_void(case: Case) -> Bitmap | None:
    """What the truth itself labels as void."""
    truth = case.sample.truth
    void = case.sample.classes.void
    if truth.labels is None or not void:
        return truth.void
    pixels = Bitmap.where(truth.labels, lambda ids: np.any([ids == i for i in void], axis=0))
    return pixels if truth.void is None else pixels | truth.void


@step
def scored(case: Case) -> Bitmap | None:
    """The pixels that count in a score; None where all do."""
    valid = case.sample.valid
    void = labelled_void(case)
    if void is None or not void.count:
        return valid
    return ~void if valid is None else valid - void


def scored_count(case: Case) -> int:
    area = scored(case)
    return case.sample.shape[0] * case.sample.shape[1] if area is None else area.count


def without_void(case: Case, pixels: Bitmap) -> Bitmap:
    area = scored(case)
    return pixels if area is None else pixels & area


def is_post_processed(case: Case) -> bool:
    settings = case.settings
    return bool(settings.low_threshold is not None or settings.smallest_piece or settings.join_gaps)


def _post_processed(case: Case, pixels: Bitmap, plane: int | None) -> Bitmap:
    """`plane` is that of the pixels' probabilities, if they have any."""
    if not is_post_processed(case):
        return pixels
    prediction = side(case, PREDICTION)
    pixels = without_void(case, pixels)
    low = case.settings.low_threshold
    if low is not None and plane is not None and low < case.settings.threshold:
        faint = without_void(case, _plane_above(prediction, plane, low))
        pixels = pieces_holding(faint | pixels, pixels)
    if least_area := case.settings.smallest_piece:
        pixels = without_small_pieces(pixels, least_area)
    if longest_gap := case.settings.join_gaps:
        probability = np.zeros(pixels.shape, np.uint8)
        if plane is not None and prediction.probability is not None:
            probability = prediction.probability[plane]
        if (area := scored(case)) is not None:
            probability = probability * area.array()
        pixels = joined(pixels, probability, float(full_scale(probability)), longest_gap)
    return pixels


@step
def foreground(case: Case, role: Role) -> Bitmap:
    """The pixels that a side with only two classes puts in front."""
    given = side(case, role)
    if given.probability is not None:
        return _post_processed(case, _plane_above(given, 0, case.settings.threshold), 0)
    if given.mask is not None:
        return given.mask if role is TRUTH else _post_processed(case, given.mask, None)
    assert given.lines is not None
    width = case.settings.line_width
    # Thinner than a pixel, a line would fall apart between the pixels' centres.
    width = max(width, max(pixel_size(case)))
    return Bitmap.where(bands(given.lines, width, drawable_shape(case), pixel_size(case)))


@step
def _confident_shapes(case: Case) -> Array:
    threshold = case.settings.threshold
    shapes = side(case, PREDICTION).shapes or ()
    return paint((shape for shape in shapes if shape.confidence > threshold), case.sample.shape)


def _given_labels(case: Case, role: Role) -> Array:
    """A side's class ids, before the focus class is cut at a threshold or post-processed."""
    given = side(case, role)
    if isinstance(given.probability, Confidences) and case.settings.threshold != USUAL_THRESHOLD:
        return _confident_shapes(case)
    assert given.labels is not None
    return given.labels


def _is_cut_at_threshold(case: Case) -> bool:
    """Whether the focus class's probability decides its pixels among many classes."""
    can_be = has_best_class(case.sample.prediction, case.sample.classes.may_overlap)
    return can_be and not case.settings.best_class and focus_probability(case) is not None


def class_mask(case: Case, role: Role, class_id: int) -> Bitmap:
    """One class's pixels in a side that has many, with no post-processing."""
    given = side(case, role)
    if given.masks is not None and class_id in given.masks:
        return given.masks[class_id]
    plane = _plane_of(case, class_id) if role is PREDICTION else None
    if plane is not None and (case.sample.classes.may_overlap or _is_cut_at_threshold(case)):
        return _plane_above(given, plane, case.settings.threshold)
    return Bitmap.where(_given_labels(case, role), lambda ids: ids == class_id)


@step
def _unedited(case: Case, role: Role) -> Bitmap:
    given = side(case, role)
    wanted = focus(case)
    if given.labels is not None:
        pixels = class_mask(case, role, wanted)
        return pixels if role is TRUTH else _post_processed(case, pixels, _plane_of(case, wanted))
    if given.ids in (None, (wanted,)):
        return foreground(case, role)
    if wanted == case.sample.classes.background:
        return ~foreground(case, role)
    return Bitmap.empty(case.sample.shape)


@step
def mask(case: Case, role: Role) -> Bitmap:
    """The focus class's pixels, edits included and void cleared."""
    pixels = _unedited(case, role)
    patches = edits(case, role)
    if not patches:
        return without_void(case, pixels)
    wanted = focus(case)
    pixels = patched(pixels, tuple(patch for patch in patches if patch.class_id == wanted))
    others = [patch for patch in patches if patch.class_id != wanted]
    if others and not case.sample.classes.may_overlap:
        # Painting another class takes pixels from this one, and erasing it may give some.
        now = Bitmap.where(labels(case, role), lambda ids: ids == wanted)
        before = Bitmap.where(_unedited_labels(case, role), lambda ids: ids == wanted)
        painted = patched(Bitmap.empty(pixels.shape), tuple(p for p in others if p.adds))
        pixels = pixels - (painted - now) | (now - before)
    return without_void(case, pixels)


@step
def covered_by(case: Case, role: Role) -> Bitmap:
    return mask(case, role).dilated(case.settings.tolerance)


def _best_other_class(case: Case, pixels: Array) -> Array | int:
    """What these pixels of the prediction become when the focus class is taken from them."""
    given = side(case, PREDICTION)
    classes = case.sample.classes
    wanted = focus(case)
    has_background = wanted != 0 and 0 in classes.ids and classes.is_zero_background
    nothing = 0 if has_background else NO_CLASS
    scores = given.probability
    if given.shapes is not None:
        limit = -1 if scores is None else case.settings.threshold
        others = (s for s in given.shapes if s.class_id != wanted and s.confidence > limit)
        found = paint(others, case.sample.shape)[pixels].astype(np.int32)
        return np.where(found == 0, nothing, found)
    if scores is None or isinstance(scores, Confidences):
        return nothing
    planes = scores.logits if isinstance(scores, Softmax) else scores
    by_id = {i: plane for i, plane in zip(given.ids or (), planes, strict=True) if i != wanted}
    found, highest = best_class([plane[pixels] for plane in by_id.values()], list(by_id))
    if given.has_implied_background:
        is_likely = highest > stored_threshold(highest, USUAL_THRESHOLD)
        return np.where(is_likely, found.astype(np.int32), nothing)
    return found


@step
def _unedited_labels(case: Case, role: Role) -> Array:
    """The one map of classes that all of a side's scores are of."""
    given = side(case, role)
    if given.labels is None:
        front = given.ids[0] if given.ids else focus(case)
        ids = np.where(foreground(case, role).array(), front, case.sample.classes.background)
        return ids.astype(np.min_scalar_type(front))
    ids = _given_labels(case, role)
    if role is TRUTH or not (is_post_processed(case) or _is_cut_at_threshold(case)):
        return ids
    wanted = focus(case)
    pixels = _unedited(case, role).array()
    taken = (ids == wanted) & ~pixels
    others = np.asarray(_best_other_class(case, taken))
    extremes = wanted, others.min(initial=0), others.max(initial=0)
    ids = ids.astype(np.result_type(ids, *map(np.min_scalar_type, extremes)))
    ids[taken] = others
    ids[pixels] = wanted
    return ids


@step
def labels(case: Case, role: Role) -> Array:
    """Class ids for every pixel, edits included."""
    ids = _unedited_labels(case, role)
    classes = case.sample.classes
    patches = edits(case, role)
    if not patches:
        return ids
    highest = max(*classes.ids, *(patch.class_id for patch in patches))
    ids = ids.astype(np.promote_types(ids.dtype, np.min_scalar_type(highest)))
    for patch in patches:
        part = ids[patch.box]
        class_id = patch.class_id
        if patch.adds:
            protected = list(classes.void) if role is TRUTH else []
            part[patch.region & ~np.isin(part, protected)] = class_id
            continue
        # An erased pixel of the prediction is taken to become what it really is.
        real = labels(case, TRUTH)[patch.box] if role is PREDICTION else part
        fallback = next((i for i in classes.ids if i != class_id), 0)
        instead = np.where(np.isin(real, [class_id, *classes.void]), fallback, real)
        np.copyto(part, instead, "unsafe", where=patch.region & (part == class_id))
    return ids
