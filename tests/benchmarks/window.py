"""The measurements that need a window. Each runs in a process of its own and prints JSON."""

import json
import os
import sys
import time
import weakref
from statistics import median

import inspector
from inspector.cli import process


def view(**options):
    """As `inspector view` opens it."""
    window = inspector.view(**options, block=False)
    from inspector.gui.shell import app

    app.once_settled(window, process.freeze_gc)
    return window


def peak_memory():
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def until(condition):
    from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer

    heartbeat = QTimer(interval=20)
    heartbeat.start()
    while not condition():
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(seconds):
    end = time.perf_counter() + seconds
    until(lambda: time.perf_counter() > end)


def on_paint(callback):
    """Calls back after each picture is painted."""
    from inspector.gui.canvas import canvas

    paint = canvas.paint_over

    def watched(painter, scene, view):
        paint(painter, scene, view)
        callback(scene)

    canvas.paint_over = watched


def opened(options):
    window = view(**options, layers="all")
    window.wait()
    pause(0.3)
    return window


def timed(window, change):
    """From a change until the window has settled, which includes painting."""
    start = time.perf_counter()
    change()
    window.wait()
    return time.perf_counter() - start


def sliders(window, rest=0.0):
    from PySide6.QtCore import Qt, QTimer

    def after_rest(**setting):
        pause(rest)
        return timed(window, lambda: window.set(**setting))

    found = {"threshold": median(after_rest(threshold=0.205 + n / 40) for n in range(25))}
    window.set(threshold=0.5)
    found["radius"] = median(after_rest(radius=radius) for radius in (3, 4, 5, 1, 6, 0, 7, 8, 9))
    after_rest(radius=2)
    pause(rest)

    # The slider moves at a mouse's 125 Hz, and a timer notes each turn of the event loop.
    beats, frames, notches = [], [], [*range(50, 90), *range(90, 10, -1), *range(10, 90)]
    slider = window.parts.sliders.thresholds[0].slider
    beat = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    mouse = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    beat.timeout.connect(lambda: beats.append(time.perf_counter()))
    mouse.timeout.connect(lambda: notches and slider.setValue(notches.pop(0)))
    painted = weakref.WeakSet()

    def note_frame(scene):
        frames.append(scene.layers[-1] not in painted)
        painted.add(scene.layers[-1])

    on_paint(note_frame)
    beat.start()
    mouse.start()
    until(lambda: not notches)
    found["stall"] = max(b - a for a, b in zip(beats, beats[1:]))  # noqa: B905, RUF007
    found["frame"] = (beats[-1] - beats[0]) / sum(frames)
    return found


def live(options):
    return sliders(opened(options)) | {"memory": peak_memory()}


def launch(options):
    moments = {}
    window = view(**options)
    on_paint(lambda scene: scene.layers and moments.setdefault("picture", time.time()))
    window.wait()
    until(lambda: moments)
    return moments | {"scores": time.time()}


def explain(options):
    window, found = opened(options), {}
    start = time.perf_counter()
    window.menus.by_id["curves"].trigger()
    until(lambda: len(window.session.curves.points) == 50)
    found["curves"], start = time.perf_counter() - start, time.perf_counter()
    window.menus.by_id["failures"].trigger()
    until(lambda: window.session.failures.found)
    found["first failures"] = time.perf_counter() - start
    until(lambda: not window.session.failures.busy)
    found["failures"] = time.perf_counter() - start

    def stroke(y):
        window.session.tools.press((300, y))
        window.session.tools.drag((420, y + 30))
        window.session.tools.lift()

    window.menus.by_id["brush"].trigger()
    found["brush"] = median(timed(window, lambda y=y: stroke(y)) for y in range(100, 1400, 100))
    window.session.tools.reset()
    window.menus.by_id["brush"].trigger()
    # The rest lets the background work start again before each change.
    return found | sliders(window, rest=0.3)


def long_set(options):
    window, found = opened(options), {}
    for count in (50, 500):
        until(lambda count=count: len(window.session.set_scores.fresh) >= count)
        found[count] = peak_memory()
    return found


def city(options):
    def note_what_is_new(scene):
        pieces = (p for p in window.session.results.all() if p.request is window.session.request)
        for piece in pieces:
            if piece.layers.get(0) in scene.layers:
                painted.setdefault((piece.key, piece.pace), time.perf_counter())

    def until_painted(key, pace):
        until(lambda: (key, pace) in painted)
        return painted[key, pace] - start

    start, painted = time.perf_counter(), {}
    window = view(**options, layers="all")
    on_paint(note_what_is_new)
    found = {"open": until_painted("apls", "slow")}
    quick, estimate = [], []
    for threshold in (0.43, 0.57, 0.47, 0.53, 0.49):
        pause(0.3)
        painted.clear()
        start = time.perf_counter()
        window.set(threshold=threshold)
        quick.append(until_painted("pixels", "quick"))  # The quick scores come all at once.
        estimate.append(until_painted("apls", "slow"))
    window.wait()
    found |= {
        "quick": median(quick),
        "estimate": median(estimate),
        "exact": time.perf_counter() - start,
    }
    side, frames = window.session.opened.sample.shape[0], []
    for i in range(60):
        width = side / 1.08**i
        start = time.perf_counter()
        window.session.show_region(((side - width) / 2 + 9 * i, (side - width) / 2, width, width))
        window.wait()
        frames.append(time.perf_counter() - start)
    # The slowest third of a zoom from the whole city down to a street.
    return found | {"frame": median(sorted(frames)[-20:]), "memory": peak_memory()}


def nudge(options):
    """A brush stroke outdates all that depends on the prediction, at any settings."""
    window = opened(options)
    window.menus.by_id["brush"].trigger()

    def dab(x):
        window.session.tools.press((x, 50))
        window.session.tools.lift()

    return median(timed(window, lambda x=x: dab(x)) for x in range(20, 200, 20))


def verdict(options):
    """Until it is on the disk and the next place is current, with 5,000 before it."""
    from inspector.files.encoding.encode import WrittenClass
    from inspector.reviewing.changes import Verdict

    window = opened(options)
    session = window.session
    samples = [entry.id for entry in session.opened.data.entries]
    said = {"label": WrittenClass(255), "kind": "flagged", "verdict": "unsure"}
    old = [
        Verdict(sample=samples[i % len(samples)], place=(9 * (i // 160), 9 * (i % 160)), **said)
        for i in range(5000)
    ]
    session.store.change(lambda: old)
    window.menus.by_id["review"].trigger()
    until(lambda: session.queue.current and not session.queue.busy)
    times = []
    for _ in range(21):
        window.wait()
        pause(0.1)
        start = time.perf_counter()
        window.parts.review.judge("label wrong")
        times.append(time.perf_counter() - start)
    return median(times)


def overview(options):
    window = view(**options)
    window.wait()
    start = time.perf_counter()
    window.menus.by_id["overview"].trigger()
    drawn = []
    window.session.thumbnails.changed.connect(lambda: drawn.append(time.perf_counter()))
    until(lambda: drawn and not window.session.overview.busy)
    return {"first": drawn[0] - start, "all": time.perf_counter() - start}


if __name__ == "__main__":
    process.prepare()
    process.prepare_for_a_window()
    name, options = sys.argv[1:]
    measurement = {
        f.__name__: f for f in (live, launch, explain, long_set, city, nudge, verdict, overview)
    }[name]
    print(json.dumps(measurement(json.loads(options))), flush=True)
    os._exit(0)
