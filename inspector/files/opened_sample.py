"""A sample with its photo, ready to be shown."""

from __future__ import annotations

from dataclasses import dataclass

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.formats.photos import Photo, read_photo
from inspector.files.subject import subject_of


@dataclass(frozen=True, eq=False)
class OpenedSample:
    data: DataSet
    entry: Entry
    sample: Sample
    photo: Photo | None
    encoding: SetEncoding
    notices: tuple[str, ...]
    pixel_size: tuple[float, float] | None
    # The set's, as its files look, whatever the settings say.
    subject: str

    def suits(self, settings: Settings) -> bool:
        """Two graphs in map coordinates are laid on a grid of the pixel size as they are read."""
        return not self.sample.is_on_own_grid or settings.pixel_size == self.pixel_size

    def subject_under(self, settings: Settings) -> str:
        """It reads no file, so a set's follows a new focus class only once that is scored."""
        if len(self.data.entries) == 1:
            return subject_of(self.data, settings, self.sample)
        return settings.subject or self.data.subjects.get(settings.focus_class, self.subject)


def open_sample(
    data: DataSet, entry: Entry, settings: Settings, checkpoint: Checkpoint = keep_going
) -> OpenedSample:
    if settings.named_classes:
        data.find_names(settings, checkpoint)
    sample, encoding = data.read_sample(entry, settings.pixel_size, checkpoint)
    notices = encoding.notices + sample.notices
    for name, side in sample.models.items():
        absence = str(sample.errors.get(name, "There is no prediction for this sample."))
        for notice in side.notices if side else [absence]:
            notices += (f"{name}: {notice}" if len(sample.models) > 1 else notice,)
    photo = None
    if "image" in entry.sources:
        try:
            photo = read_photo(entry.sources["image"], sample.shape)
            notices += photo.notices
        except InputError as error:
            if len(data.entries) == 1:
                raise
            notices += (str(error),)
    subject = subject_of(data, settings.changed(subject=None), sample, checkpoint)
    return OpenedSample(data, entry, sample, photo, encoding, notices, settings.pixel_size, subject)


def open_set(
    data: DataSet,
    settings: Settings,
    name: str = "",
    checkpoint: Checkpoint = keep_going,
) -> OpenedSample:
    """The sample of that name or id, or else the first that loads."""
    errors = []
    for entry in sorted(data.entries, key=lambda entry: name not in (entry.name, entry.id)):
        checkpoint()
        try:
            opened = open_sample(data, entry, settings, checkpoint)
            if opened.sample.errors and (entry.name != name or len(data.entries) == 1):
                raise next(iter(opened.sample.errors.values()))
        except InputError as error:
            errors.append(error)
            data.detect(checkpoint)  # Raises, if it is the whole set that is in doubt.
            # The same question would come from every other sample too.
            if isinstance(error, AmbiguousInput) and len(errors) > 3:
                break
            continue
        data.check_classes(settings, opened.encoding)
        data.check_units(settings)
        return opened
    raise data.with_best_answer_first(errors[0], checkpoint)
