import base64
import json
import os
import zlib

import numpy as np

from tests.files.helpers import save, u8
from tests.scenes import two_towns


def first_version(path, verdicts=(), edits=None, **inputs):
    """A review as release 0.1.0 wrote it. Verdicts are (sample, kind, place, verdict)."""

    def patch(top, left, side, class_id):
        bits = base64.b64encode(zlib.compress(np.packbits(np.ones(side**2, bool)).tobytes()))
        return {
            "box": [top, left, side, side],
            "adds": True,
            "class_id": class_id,
            "bits": bits.decode(),
        }

    stored = {
        "format": "segmentation-inspector review",
        "version": 1,
        "inputs": {k: {"path": os.path.relpath(v, path.parent)} for k, v in inputs.items()},
        "settings": {"threshold": 0.4},
        "sample": "",
        "verdicts": [
            dict(zip(("sample", "kind", "place", "verdict"), verdict, strict=True))
            | {"class_id": 1, "note": "", "lonlat": None}
            for verdict in verdicts
        ],
        "label_edits": {name: [patch(*edit)] for name, edit in (edits or {}).items()},
        "views": [],
    }
    return save(path, json.dumps(stored, indent=1))


def cut_roads(folder):
    """Two labels, each with a cut road and two specks; and a model that has neither."""
    for i, name in enumerate(("104", "105")):
        whole = two_towns()[0]
        truth = whole.copy()
        truth[110:130, 226:236] = False
        truth[60:63, 60 + i : 63 + i] = truth[160:163, 360:363] = True
        save(folder / f"labels/{name}_mask.png", u8(truth) * 255)
        save(folder / f"model/{name}_pred.png", u8(whole) * 255)
    return folder / "labels"
