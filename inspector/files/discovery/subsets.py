"""Which samples a list of ids names."""

import os
import re
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.words import bare_word, name_key
from inspector.files.discovery.names import bare_ids
from inspector.files.formats.text import read_text
from inspector.files.inputs import Inputs

_HEADERS = ("id", "ids", "imageid", "name", "filename")


def listed_names(samples: dict[str, list[str]], inputs: Inputs) -> tuple[set[str], list[str]]:
    """The samples that `ids` names, and the lines that fit none. Each has its other names."""
    known = bare_ids(samples)
    known |= {name_key(other): name for name, others in samples.items() for other in others}
    known |= {name_key(name): name for name in samples}
    chosen = set()
    unknown = []
    for line in _id_lines(inputs):
        if found := [known[key] for key in map(name_key, _spellings(line)) if key in known]:
            chosen.add(found[0])
        elif bare_word(line) not in _HEADERS:
            unknown.append(line)
    if not chosen and not unknown:
        raise InputError(f"`ids` {inputs.ids} lists no samples.")
    return chosen, unknown


def _id_lines(inputs: Inputs) -> list[str]:
    lines = inputs.ids
    if isinstance(lines, Path):
        # The name of a PASCAL VOC split will do.
        truth = Path(str(inputs.truth))
        splits = [
            home / "ImageSets/Segmentation" / f"{lines.stem}.txt" for home in (truth, truth.parent)
        ]
        lines = read_text(next(filter(os.path.isfile, [lines, *splits]), lines)).splitlines()
    stripped = dict.fromkeys(str(line).strip().strip(',;"\t').strip() for line in lines)
    return [line for line in stripped if line and not line.startswith("#")]


def _spellings(line: str) -> list[str]:
    """Lists also come as paths, as an id and a flag, and as a photo's and a label's path."""
    first, *others = re.split(r"[\s,;]+", line)
    words = [line, first, *(word for word in others if re.search(r"[/\\.]", word))]
    forms = []
    for word in words:
        # The most of its folders first, as two cities may have a file of the same name.
        *folders, file = word.replace("\\", "/").split("/")
        stems = ("/".join([*folders[i:], Path(file).stem]) for i in range(len(folders) + 1))
        forms += [word, *stems]
    return forms
