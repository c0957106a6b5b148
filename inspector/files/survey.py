"""What the samples that were read so far show about their set."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

from inspector.core.sample import Classes
from inspector.files.checking.units import Grids
from inspector.files.encoding.detection import detect_set
from inspector.files.encoding.evidence import FileEvidence
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.encoding.majority import ByPattern, add_files
from inspector.files.reader import SampleFiles
from inspector.files.side_options import SideOptions
from inspector.files.sources import Role


@dataclass(frozen=True, eq=False)
class SampleEvidence:
    """Small enough for a worker to send back with each result."""

    files: dict[Role, FileEvidence]
    grids: Grids = field(default_factory=Grids)

    @classmethod
    def of(cls, files: SampleFiles) -> SampleEvidence:
        return cls(files.evidence, Grids.of(files))


class Survey:
    """Samples may be added in any order and from any thread, and more than once."""

    def __init__(self, sides: dict[Role, SideOptions], listed: Classes | None) -> None:
        self._sides = sides
        self._listed = listed
        self._seen: dict[Role, ByPattern] = {role: {} for role in sides}
        self._lock = threading.Lock()
        self.names: set[str] = set()
        self.grids = Grids()

    def add(self, name: str, evidence: SampleEvidence) -> None:
        with self._lock:
            if name not in self.names:
                add_files(self._seen, evidence.files)
                self.grids.add(evidence.grids)
                self.names.add(name)

    @property
    def has_class_names(self) -> bool:
        """A later file may then bring a name that moves the others' ids."""
        with self._lock:
            found = [evidence for seen in self._seen.values() for evidence in seen.values()]
            return any(label.name for evidence in found for label in evidence.labels)

    def encoding(self) -> SetEncoding:
        with self._lock:
            return detect_set(self._seen, self._sides, self._listed)
