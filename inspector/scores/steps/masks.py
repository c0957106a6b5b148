"""The steps that turn a sample into masks of the focus class."""

from enum import StrEnum

import numpy as np

from inspector.core import limits
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.sample import Patch, Side, patched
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
    return case.sample.classes.are_many and prediction is not None and prediction.labels is not None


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


def focus_probability(case: Case) -> Array | None:
    """The stored probabilities of the focus class, where the prediction has them."""
    prediction = case.sample.prediction
    if prediction is None or prediction.probability is None:
        return None
    ids = prediction.ids or (focus(case),)
    if focus(case) in ids:
        return prediction.probability[ids.index(focus(case))]
    # Among many classes, one that has no plane, as when nothing of it was detected, has no chance.
    return None if prediction.labels is None else np.zeros(case.sample.shape, np.uint8)


@step
def scored(case: Case) -> Bitmap | None:
    """The pixels that are not void; None where nothing is void."""
    valid = case.sample.valid
    labels = case.sample.truth.labels
    void = case.sample.classes.void
    if labels is None or not void:
        return valid
    kept = Bitmap.where(labels, lambda ids: np.all([ids != value for value in void], axis=0))
    return kept if valid is None else valid & kept


def scored_count(case: Case) -> int:
    area = scored(case)
    return case.sample.shape[0] * case.sample.shape[1] if area is None else area.count


def without_void(case: Case, pixels: Bitmap) -> Bitmap:
    area = scored(case)
    return pixels if area is None else pixels & area


def is_post_processed(case: Case) -> bool:
    settings = case.settings
    return bool(settings.low_threshold is not None or settings.smallest_piece or settings.join_gaps)


def _post_processed(case: Case, pixels: Bitmap, probability: Array | None) -> Bitmap:
    low = case.settings.low_threshold
    if low is not None and probability is not None and low < case.settings.threshold:
        pixels = pieces_holding(above(probability, low), pixels)
    if least_area := case.settings.smallest_piece:
        pixels = without_small_pieces(pixels, least_area)
    if longest_gap := case.settings.join_gaps:
        if probability is None:
            probability = np.zeros(pixels.shape, np.uint8)
        pixels = joined(pixels, probability, float(full_scale(probability)), longest_gap)
    return pixels


@step
def foreground(case: Case, role: Role) -> Bitmap:
    """The pixels that a side with only two classes puts in front."""
    given = side(case, role)
    if given.probability is not None:
        pixels = above(given.probability[0], case.settings.threshold)
        return _post_processed(case, pixels, given.probability[0])
    if given.mask is not None:
        return given.mask if role is TRUTH else _post_processed(case, given.mask, None)
    assert given.lines is not None
    width = case.settings.line_width
    # Thinner than a pixel, a line would fall apart between the pixels' centres.
    width = max(width, max(pixel_size(case)))
    return Bitmap.where(bands(given.lines, width, drawable_shape(case), pixel_size(case)))


@step
def _unedited(case: Case, role: Role) -> Bitmap:
    given = side(case, role)
    wanted = focus(case)
    if given.labels is None:
        if given.ids in (None, (wanted,)):
            return foreground(case, role)
        if wanted == case.sample.classes.background:
            return ~foreground(case, role)
    elif given.probability is None:
        pixels = Bitmap.where(given.labels, lambda ids: ids == wanted)
        return pixels if role is TRUTH else _post_processed(case, pixels, None)
    elif (probability := focus_probability(case)) is not None:
        return _post_processed(case, above(probability, case.settings.threshold), probability)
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
    if others := [patch for patch in patches if patch.class_id != wanted]:
        # Painting another class takes pixels from this one, and erasing it may give some.
        now = Bitmap.where(labels(case, role), lambda ids: ids == wanted)
        before = Bitmap.where(_unedited_labels(case, role), lambda ids: ids == wanted)
        painted = patched(Bitmap.empty(pixels.shape), tuple(p for p in others if p.adds))
        pixels = pixels - (painted - now) | (now - before)
    return without_void(case, pixels)


@step
def covered_by(case: Case, role: Role) -> Bitmap:
    return mask(case, role).dilated(case.settings.tolerance)


@step
def _unedited_labels(case: Case, role: Role) -> Array:
    given = side(case, role)
    if given.labels is not None:
        return given.labels
    front = given.ids[0] if given.ids else focus(case)
    ids = np.where(foreground(case, role).array(), front, case.sample.classes.background)
    return ids.astype(np.min_scalar_type(front))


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
        own = patch.class_id
        if patch.adds:
            protected = list(classes.void) if role is TRUTH else []
            part[patch.region & ~np.isin(part, protected)] = own
            continue
        # An erased pixel of the prediction is taken to become what it really is.
        real = labels(case, TRUTH)[patch.box] if role is PREDICTION else part
        fallback = next((i for i in classes.ids if i != own), 0)
        instead = np.where(np.isin(real, [own, *classes.void]), fallback, real)
        np.copyto(part, instead, "unsafe", where=patch.region & (part == own))
    return ids
