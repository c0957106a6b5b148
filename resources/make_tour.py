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
from inspector.scores.apls.layer import MODES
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

    close_up = (330, 240, 300, 225)
    views = (
        replace(
            view(
                GAP,
                "truth",
                "Left of the line, the roads as they are. Right of it, what a model "
                "predicts. How good is it?",
            ),
            layers=("truth", "prediction"),
        ),
        view(
            GAP,
            "pixels",
            "IoU, intersection over union, counts pixels: those in both (true positives), out "
            "of those in either. Nearly all are right.",
            explained="pixels",
        ),
        view(GAP, "pixels", "But some of the missed ones are the only bridge.", region=close_up),
        view(
            GAP,
            "completeness",
            "Completeness ignores width: how much of the true centreline does the "
            "prediction cover? Where close roads merge, a few of its pixels lie off "
            "the truth itself.",
            explained="completeness",
            region=close_up,
        ),
        view(
            GAP,
            "connectivity",
            "Connectivity cuts that line into segments. One missing pixel breaks a whole segment.",
            explained="connectivity",
            region=close_up,
        ),
        view(
            WIDE,
            "pixels",
            "Another town, predicted too wide: IoU is poor, the network sound. Connectivity "
            "passes 1, "
            "as the predicted centreline is a little shorter than the true one.",
        ),
        view(
            WIDE,
            "wroc",
            "Weighted ROC counts pixels too, but those near the road's edge weigh most. It is "
            "the nearness to all road found and none false. A large background hides false road.",
            explained="wroc",
            region=close_up,
        ),
        *(
            view(
                WIDE,
                "apls",
                "APLS compares the shortest routes between control nodes.",
                choices={"apls": Choice(mode)},
                region=(-20, 130, 300, 225),
            )
            for mode, title in enumerate(MODES)
            if title.startswith("Snapping")
        ),
        view(
            GAP,
            "apls",
            "Back at the bridge every node lands, but the gap cuts off a town. Half the routes "
            "do not exist.",
            explained="apls",
        ),
        view(
            GAP, "pixels", "Mend just that gap: IoU hardly moves, and APLS recovers.", edits=bridge
        ),
        view(
            LINK,
            "apls",
            "The opposite fault: a farm track becomes a short cut that does not exist.",
            choices=routes((400, 560), (560, 560)),
        ),
        view(
            LABEL,
            "pixels",
            "And the blue street is real: the truth is wrong. Look before you trust a number.",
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
