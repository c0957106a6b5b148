"""Building a talk, and giving it."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

import inspector
from inspector.reviewing.file import ReviewFile
from tests.gui.hands import press, until
from tests.scenes import write_set


@pytest.fixture
def window(view, tmp_path):
    window = view(write_set(tmp_path / "set", "ab"))
    for caption in ("one", "two", "three"):
        QTest.keyClicks(window.parts.views.caption, f"{caption}\r")
    window.menus.by_id["views"].trigger()
    return window


def captions(window):
    return [view.caption for view in window.session.views.all]


def test_a_removed_view_stays_away_until_it_is_restored(window, tmp_path):
    session = window.session
    session.store.save_as(tmp_path / "talk.json")
    session.views.go(1)
    session.views.move(None)
    session.store.save_as(tmp_path / "short.json")
    assert len(ReviewFile(tmp_path / "short.json").review.views) == 2
    window.parts.views.restore.click()
    assert captions(window) == ["one", "two", "three"]


def test_enter_finishes_a_renaming(window):
    panel = window.parts.views
    panel._rename()
    QTest.keyClicks(panel.caption, "!\r")
    QTest.keyClicks(panel.caption, "four\r")
    assert captions(window) == ["one", "two", "three!", "four"]


def test_a_view_keeps_its_swipe_and_its_ring(window):
    session = window.session
    press(window, "N")
    until(lambda: session.style.ring)
    ring = session.style.ring
    window.menus.by_id["views"].trigger()
    session.set_style(swipe=31.0)
    window.parts.views.save()
    session.views.go(0)
    assert session.style.swipe is None
    assert session.style.ring is None
    session.views.go(3)
    assert session.style.swipe == 31
    assert session.style.ring.place == ring.place


def test_a_talk_starts_at_its_first_view_and_a_new_one_stops_the_sweep(window, view, tmp_path):
    window.session.store.save_as(tmp_path / "talk.json")
    again = view(tmp_path / "talk.json", pixel_size=2)
    press(again, "P")
    assert again.session.view.caption == "one"
    press(again, "Space", "Right")
    assert not again.parts.sliders.play_button.isChecked()
    settings = again.session.view.settings
    assert settings.threshold == 0.5
    assert settings.pixel_size == (2, 2)


def test_render_makes_a_talks_slides_with_a_page_for_its_curves(window, tmp_path):
    window.session.curves.want(True)
    window.parts.views.save()
    window.session.store.save_as(tmp_path / "talk.json")
    (path,) = inspector.render(tmp_path / "talk.json", output=tmp_path / "talk.pdf")
    assert path.read_bytes().count(b"/Type /Page\n") == 5


def test_figures_take_high_contrast_and_refuse_a_region_off_the_picture(qapp):
    plain, stark = (
        inspector.figure(sample="1-small-gap", high_contrast=on) for on in (False, True)
    )
    assert np.median(stark.array()) < 0.6 * np.median(plain.array())
    with pytest.raises(inspector.InputError, match="outside"):
        inspector.figure(sample="1-small-gap", region=(9000, 0, 50, 50))
