"""A few thousand pixels of a sample, which can be decoded in many ways at little cost."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import REST
from inspector.files.alignment import Resize
from inspector.files.encoding.decoding import decode
from inspector.files.encoding.evidence import FileEvidence
from inspector.files.encoding.inference import SetEncoding
from inspector.files.encoding.normalise import Normalised
from inspector.files.formats.run_lengths import RunLengths
from inspector.files.reader import SampleFiles
from inspector.files.side_options import SideOptions
from inspector.geometry import Array
from inspector.scores.steps.masks import above

# So many pixels a side; fewer where each has scores for many classes.
_SIDE = 192
_MOST_VALUES = 500_000


def _evenly(count: int, length: int) -> Array:
    """Indices that stay the same when the picture is flipped."""
    half = ((np.arange(count // 2) + 0.5) * length / count).astype(np.intp)
    middle = np.array([length // 2] if count % 2 else [], np.intp)
    return np.concatenate([half, middle, length - 1 - half[::-1]])


@dataclass(frozen=True, eq=False)
class Subsample:
    """By role, the rasters of one sample at the same points of the truth's grid."""

    contents: dict[str, Normalised]
    evidence: dict[str, FileEvidence]
    # By model's role: where both sides have data.
    shared: dict[str, Array]
    is_square: bool
    # Run lengths, had they been counted along the rows. Of a square, that is one of the turns.
    along_rows: dict[str, Normalised]

    @classmethod
    def of(cls, loaded: SampleFiles) -> Subsample:
        shape = loaded.grid.shape
        planes = max(own.values.size // np.prod(own.shape) for own in loaded.contents.values())
        side = min(_SIDE, int((_MOST_VALUES / planes) ** 0.5))
        counts = [min(side, length) for length in shape]

        def sampled(values: Array) -> Array:
            rows, columns = map(_evenly, counts, values.shape[-2:])
            return values[..., rows[:, None], columns]

        contents = {}
        shared = {}
        along_rows = {}
        for role, content in loaded.contents.items():
            fit = loaded.fits.get(role)
            if fit is not None and not isinstance(fit, Resize):
                content = content.moved(lambda values, fit=fit: fit(values, False))  # type: ignore[misc]
                shared[role] = sampled(fit.ground)
            small = content.moved(sampled)
            # The whole file is not held on to.
            raster = replace(
                content.raster, planes=content.raster.planes[:1, :1, :1].copy(), masked=None
            )
            contents[role] = replace(small, raster=raster)
            if raster.painted_from == RunLengths.description and shape[0] != shape[1]:
                small = content.moved(lambda values: sampled(values.mT.reshape(values.shape)))
                along_rows[role] = replace(small, raster=raster)
        if loaded.valid is not None:
            shared["truth"] = sampled(loaded.valid.array())
        return cls(contents, loaded.evidence, shared, shape[0] == shape[1], along_rows)

    def labels(
        self, role: str, encoding: SetEncoding, options: SideOptions, focus: int
    ) -> Array | None:
        """Class ids; None for a file that does not fit its set. One plane may give `focus`."""
        try:
            side = decode(
                self.contents[role],
                self.evidence[role],
                encoding.by_role[role],
                encoding.classes,
                options,
            )
        except InputError:
            return None
        if side.labels is not None:
            return side.labels
        pixels = side.mask if side.probability is None else above(side.probability[0], 0.5)
        assert pixels is not None
        if side.ids is None:
            return np.where(pixels.array(), focus, REST)
        return np.where(pixels.array(), side.ids[0], encoding.classes.background)

    def scored(
        self, role: str, truth: Array, encoding: SetEncoding, ignore: tuple[int, ...]
    ) -> Array:
        content = self.contents["truth"]
        scored = ~np.isin(truth, list(encoding.classes.void))
        if encoding.by_role["truth"].kind == "mask":
            scored &= ~np.isin(content.values, ignore)
        if content.blank is not None:
            scored &= ~content.blank
        for own in {"truth", role} & self.shared.keys():
            scored &= self.shared[own]
        return scored
