import itertools

import inspector
from inspector.core import progress
from inspector.geometry.network import routes
from tests.scenes import two_towns


def test_long_work_tells_its_share_and_time_left(monkeypatch):
    clock = iter([0, 1, 30, 31, 60])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    heard = []
    report = progress.reporter("Work", lambda news="": heard.append(news), part=1, parts=2)
    for share in (0.01, 0.1, 0.11, 0.8):
        report(share)
    assert heard == ["", "Work: 55% done, about 4 min left", "", "Work: 90% done, about 15 s left"]


def test_a_long_exact_apls_is_not_silent(monkeypatch, caplog):
    truth, prediction = two_towns()
    expected = inspector.evaluate(truth=truth, prediction=prediction, spacing=5)["apls"]
    assert not caplog.messages
    clock = itertools.count(step=10)
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(routes, "_PLACES_IN_A_CALL", 1)
    assert inspector.evaluate(truth=truth, prediction=prediction, spacing=5)["apls"] == expected
    shares = [int(line.split(": ")[1].split("%")[0]) for line in caplog.messages]
    assert shares == sorted(shares)
    assert shares[0] < 50 < shares[-1]
