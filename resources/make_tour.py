"""Writes the demo's tour, resources/demo/tour.json. Run: python -m resources.make_tour"""

from dataclasses import replace
from typing import Any

from inspector.core.evaluator import Case
from inspector.core.layers import Choice
from inspector.core.view import View
from inspector.diagnosis import failures
from inspector.diagnosis.failure import mend
from inspector.files.demo import TOUR
from inspector.files.opened_sample import open_set
from inspector.reviewing.changes import Views
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.labels import Labels
from inspector.reviewing.stored_views import dump_view
from inspector.session.startup import resolve

GAP, LINK, WIDE, LABEL = "1-small-gap", "2-false-link", "3-wide-and-shifted", "4-missing-label"


def main() -> None:
    startup = resolve(None, {}, demo=True)
    start = View(settings=startup.settings)
    case = Case(open_set(startup.data_set(), start.settings, GAP).sample, start.settings)
    bridge = mend(case, failures.list_failures(case)[0])

    def view(sample: str, layer: str, caption: str, **more: Any) -> View:
        return replace(start, sample=sample, layers=(layer,), caption=caption, **more)

    def routes(*clicks: tuple[float, float]) -> dict[str, Choice]:
        return {"apls": Choice(clicks=clicks)}

    views = (
        view(GAP, "pixels", "IoU counts pixels, and nearly all are right.", explained="pixels"),
        view(
            GAP,
            "pixels",
            "But the few that are missed lie on the only bridge.",
            region=(380, 275, 200, 150),
        ),
        view(
            GAP,
            "apls",
            "APLS compares routes. None crosses the river, and a third of the score is gone.",
            choices=routes((120, 380), (820, 320)),
        ),
        view(
            GAP, "pixels", "Mend just that gap: IoU hardly moves, and APLS recovers.", edits=bridge
        ),
        view(
            GAP,
            "connectivity",
            "A lower threshold closes it too. Drag the slider and watch.",
            settings=start.settings.changed(threshold=0.3),
            region=(280, 200, 400, 300),
        ),
        view(
            LINK,
            "apls",
            "The opposite fault: a farm track becomes a short cut that does not exist.",
            choices=routes((400, 560), (560, 560)),
        ),
        view(WIDE, "pixels", "Too wide and shifted: IoU is poor, yet the network is sound."),
        view(
            LABEL,
            "pixels",
            "And the blue street is real. Look before you trust a number; hold V to see the photo.",
            region=(270, 150, 480, 360),
        ),
    )
    TOUR.unlink(missing_ok=True)
    file = ReviewFile(TOUR, Labels(startup.data_set()))
    file.change(
        lambda: [*file.position(start.settings, GAP), Views(views=list(map(dump_view, views)))]
    )
    TOUR.with_name(f".{TOUR.name}.lock").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
