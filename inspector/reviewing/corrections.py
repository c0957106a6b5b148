"""Corrected labels: each is written, read back and compared before any takes its place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from typing import TypeVar

import numpy as np
from rasterio.errors import RasterioError

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Patch, Sample
from inspector.core.settings import Settings
from inspector.core.words import first_few
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.encode import class_of, encode
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.encoding.normalise import Normalised
from inspector.files.formats.rasters import read_raster
from inspector.files.loading import load
from inspector.files.reader import SampleFiles
from inspector.files.scratch import scratch_folder
from inspector.files.sources import model_of
from inspector.files.writing import write_bytes
from inspector.geometry import Array
from inspector.reviewing.changes import Correction, Saved, Stroke
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.label_files import copy_with_side_files, write_like, write_mask
from inspector.reviewing.labels import Labels, digest_of, patches_of
from inspector.reviewing.review import Review
from inspector.reviewing.stored_views import unpacked
from inspector.scores.steps import masks

T = TypeVar("T")
# By `Entry.id`.
Corrections = Mapping[str, list[Correction]]

_VOID = 255
# Strokes of one class that share this much say the same.
_MUCH_THE_SAME = 0.8


def corrections_in(review: Review, labels: Labels) -> Corrections:
    return {s: review.corrections_of(s) for s in review.corrected_samples if s in labels.entries}


def notices_of(review: Review, labels: Labels, samples: list[str]) -> list[str]:
    notices = [*_changed_since(review, labels, samples), *_clashes(review, samples)]
    for sample in filter(review.corrections_of, samples):
        strokes = (s for correction in review.corrections_of(sample) for s in correction.strokes)
        if any(class_of(stroke.label, labels.data.encoding) is None for stroke in strokes):
            notices.append(_unknown_class(sample))
    if review.moved_to:
        notices.append(
            f"This review went on in {Path(review.moved_to).name}, which is no longer there. Its "
            "later work is missing here until you merge that file."
        )
    return notices


def _unknown_class(sample: str) -> str:
    return (
        f"{sample} was corrected with a class that its labels lack; open them with the prediction "
        'or the `classes` that have it, or with `truth_kind="objects"` if shapes had no classes.'
    )


def _clashes(review: Review, samples: list[str]) -> Iterator[str]:
    """Where two reviewers have drawn on the same pixels, and not much the same."""
    for sample in samples:
        notices: dict[str, None] = {}
        for early, late in combinations(review.corrections_of(sample), 2):
            if early.reviewer == late.reviewer:
                continue
            first, last = early.reviewer or "someone", late.reviewer or "someone"
            for a, b in product(early.strokes, late.strokes):
                shared = _shared(a, b)
                if shared and (a.adds, a.label) != (b.adds, b.label):
                    what = f"a correction by {last} covers a different one by {first}"
                elif 0 < shared < _MUCH_THE_SAME:
                    what = f"corrections by {first} and {last} overlap, and both hold"
                else:
                    continue
                notices[f"In {sample}, {what}."] = None
        yield from notices


def _shared(a: Stroke, b: Stroke) -> float:
    """The share of the smaller stroke that the other covers."""
    start = np.maximum(a.box[:2], b.box[:2])
    stop = np.minimum(np.add(a.box[:2], a.box[2:]), np.add(b.box[:2], b.box[2:]))
    if (stop <= start).any():
        return 0
    regions = [unpacked(stroke.bits, *stroke.box[2:]) for stroke in (a, b)]
    first, second = (
        region[tuple(map(slice, start - stroke.box[:2], stop - stroke.box[:2]))]
        for stroke, region in zip((a, b), regions, strict=True)
    )
    return float((first & second).sum() / max(1, min(region.sum() for region in regions)))


def _changed_since(review: Review, labels: Labels, samples: list[str]) -> list[str]:
    """A notice, if the label of any of these samples is not what it was when it was reviewed."""
    changed = []
    for sample in (sample for sample in samples if sample in labels.entries):
        digest = labels.digest(sample)
        work = (*review.verdicts_of(sample), *review.corrections_of(sample))
        if digest not in review.saved_digests and any(w.digest not in ("", digest) for w in work):
            changed.append(sample)
    notice = f"The label of {first_few(changed)} has changed since it was reviewed."
    if corrected := list(filter(review.corrections_of, changed)):
        notice += (
            f" The corrections of {first_few(corrected)} still cover it, until you revert them."
        )
    return [notice] if changed else []


def settled_patches(
    data: DataSet, corrections: Corrections, checkpoint: Checkpoint = keep_going
) -> dict[str, tuple[Patch, ...]]:
    """By id, under the encoding of the whole set."""
    data.detect_from_all(checkpoint)
    patches = {
        sample: patches_of(sample_corrections, data.encoding)
        for sample, sample_corrections in corrections.items()
    }
    for sample, sample_corrections in corrections.items():
        if len(patches[sample]) < sum(len(correction.strokes) for correction in sample_corrections):
            raise InputError(_unknown_class(sample))
    return patches


def corrected(case: Case, patches: tuple[Patch, ...]) -> Case:
    height, width = case.sample.shape
    if any(patch.box[0].stop > height or patch.box[1].stop > width for patch in patches):
        raise InputError(f"The label of {case.sample.name} is smaller than when it was corrected.")
    if patches and any(alone.shape != (height, width) for alone in case.sample.alone.values()):
        raise InputError("Corrections need one grid for all models; give the `image`.")
    return case.variant(truth_edits=patches) if patches else case


def with_corrections(
    by_name: Mapping[str, tuple[Patch, ...]], work: Callable[[Case], T], case: Case
) -> T:
    return work(corrected(case, by_name.get(case.sample.name, ())))


def become_masks(encoding: SetEncoding) -> bool:
    return encoding.by_role["truth"].is_of_shapes


def save_corrected(
    labels: Labels,
    corrections: Corrections,
    folder: Path,
    whole_set: bool,
    is_replaceable: Callable[[str], bool],
    checkpoint: Checkpoint = keep_going,
) -> list[Path]:
    """Returns the label files. `is_replaceable` is asked with the digest of a file in the way."""
    data = labels.data
    if labels.root and folder.exists() and folder.resolve().is_relative_to(labels.root):
        raise InputError(f"{folder} holds the originals; choose another folder.")
    sources = (source for entry in data.entries for source in entry.sources.values())
    source_folders = {source.parent for source in sources if isinstance(source, Path)}
    if folder.exists() and any(
        other.exists() and folder.samefile(other) for other in source_folders
    ):
        raise InputError(f"{folder} holds some of the set's inputs; choose another folder.")
    if data.inputs.multi_label:
        raise InputError("Labels whose classes may overlap cannot be saved as one mask.")
    patches = settled_patches(data, corrections, checkpoint)
    chosen = data.labelled if data.inputs.ids is None else data.entries
    samples = dict.fromkeys([*(entry.id for entry in chosen if whole_set), *patches])
    try:
        with scratch_folder() as scratch:
            written = []
            for sample in samples:
                checkpoint()
                written.append(
                    _write(data, labels.entries[sample], patches.get(sample, ()), scratch)
                )
            if len(set(written)) < len(written):
                raise InputError(f"Two of the samples would be the same file in {folder}.")
            if become_masks(data.encoding) and data.encoding.classes.are_many:
                classes = data.encoding.classes
                lines = (f"{i} {classes.name(i)}\n" for i in classes.ids)
                (scratch / "classes.txt").write_text("".join(lines), "utf-8")
            _put_in_place(labels, scratch, folder, is_replaceable)
            return [folder / path.relative_to(scratch) for path in written]
    except (OSError, RasterioError) as error:
        raise InputError(f"The labels cannot be written to {folder}: {error}.") from None


def save_and_note(file: ReviewFile, folder: Path, whole_set: bool, any_file: bool) -> list[Path]:
    assert file.labels is not None
    corrections = corrections_in(file.review, file.labels)
    saved = save_corrected(
        file.labels, corrections, folder, whole_set, may_replace(file.review, any_file)
    )
    if corrections:
        with suppress(InputError):  # The next save then asks before it replaces them.
            file.change(lambda: [note_of(saved)])
    return saved


def may_replace(review: Review, any_file: bool) -> Callable[[str], bool]:
    """Unless the user says so, only files that an earlier save wrote."""
    saved_digests = frozenset(review.saved_digests)
    return lambda digest: any_file or digest in saved_digests


def note_of(saved: list[Path]) -> Saved:
    return Saved(digests=tuple(map(digest_of, saved)))


def _put_in_place(
    labels: Labels, scratch: Path, folder: Path, is_replaceable: Callable[[str], bool]
) -> None:
    files = {new: folder / new.relative_to(scratch) for new in scratch.rglob("*") if new.is_file()}
    in_the_way = []
    for new, target in sorted(files.items()):
        if labels.data.is_input(target):
            raise InputError(f"{target} is one of the inputs, which are never overwritten.")
        original = labels.digest(new.relative_to(scratch).with_suffix("").as_posix())
        old = digest_of(target) if target.exists() else original
        if old not in (digest_of(new), original) and not is_replaceable(old):
            in_the_way.append(target.name)
    if in_the_way:
        raise AmbiguousInput(
            f"{folder} has other files of the same names ({first_few(in_the_way)}); choose another "
            "folder, or give `replace`.",
            {"Replace them": {"replace": True}},
        )
    for new, target in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(target, new.read_bytes())


def _write(data: DataSet, entry: Entry, patches: tuple[Patch, ...], folder: Path) -> Path:
    source = entry.sources["truth"]
    # An id from a CSV may hold anything.
    parts = [part.replace("\\", "_").replace(":", "_") for part in entry.id.split("/")]
    stem = folder.joinpath(*(part if part.strip(".") else "_" for part in parts))
    stem.parent.mkdir(parents=True, exist_ok=True)
    encoding = data.encoding
    if not become_masks(encoding):
        without_models = {role: file for role, file in entry.sources.items() if not model_of(role)}
        entry = replace(entry, sources=without_models)
    try:
        loaded = data.reader.read(entry)
        sample = load(data.reader, loaded, encoding)
        content = loaded.contents.get("truth")
    except InputError:
        if patches or not isinstance(source, Path):
            raise
        content = None  # It is handed on as it is.
    is_lossy = isinstance(content, Normalised) and content.raster.lossy
    is_kept = isinstance(source, Path) and not (content and (is_lossy or become_masks(encoding)))
    if is_kept:
        target = stem.with_name(stem.name + source.suffix)
        copy_with_side_files(source, target)
        if patches and content:
            _rewrite(data, loaded, sample, patches, target)
        return target
    if content is None:
        raise InputError(f"The truth of {entry.name} is a graph, which cannot be saved as labels.")
    target = stem.with_name(stem.name + (".tif" if sample.georeference else ".png"))
    values = _plain_values(corrected(Case(sample, Settings()), patches))
    write_mask(target, values, sample.georeference)
    _check_same(target, read_raster(target, "truth").planes[0], values)
    return target


def _ids(case: Case) -> tuple[Array, Array]:
    """The classes, and where they are scored."""
    area = masks.scored(case)
    scored = np.ones(case.sample.shape, bool) if area is None else area.array()
    return masks.labels(case, masks.TRUTH), scored


def _plain_values(case: Case) -> Array:
    """0 and 255 for a mask with no void; else ids."""
    ids, scored = _ids(case)
    if case.sample.classes.ids == (0, 1) and scored.all():
        return ids.astype(np.uint8) * np.uint8(255)
    dtype = np.uint8 if max(case.sample.classes.ids) < _VOID else np.uint16
    return np.where(scored, ids.astype(dtype), np.iinfo(dtype).max)


def _rewrite(
    data: DataSet, loaded: SampleFiles, sample: Sample, patches: tuple[Patch, ...], target: Path
) -> None:
    case = Case(sample, Settings())
    old, scored = _ids(case)
    new, _ = _ids(corrected(case, patches))
    content = loaded.contents["truth"]
    assert isinstance(content, Normalised)
    encoding = data.encoding
    raster = encode(old, new, scored, content, encoding, data.reader.options("truth", loaded.entry))
    write_like(loaded.entry.sources["truth"], target, raster)
    copy = data.reader.read(replace(loaded.entry, sources=loaded.entry.sources | {"truth": target}))
    # The corrections may change what the file looks like, but not how its values are read.
    copy.evidence["truth"] = replace(
        copy.evidence["truth"], pattern=loaded.evidence["truth"].pattern
    )
    read, read_scored = _ids(Case(load(data.reader, copy, encoding), Settings()))
    _check_same(target, np.where(read_scored, read, _VOID), np.where(scored, new, _VOID))


def _check_same(target: Path, read: Array, meant: Array) -> None:
    if not np.array_equal(read, meant):
        raise InputError(
            f"{target.name} would not read back as it was corrected, so nothing is saved. Its "
            "format or palette may be unable to hold a class."
        )
