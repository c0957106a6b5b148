"""From predictions to a paper: the table, the figure and the report."""

import re

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.core.layers import MISSED
from tests.scenes import roads

pytestmark = pytest.mark.filterwarnings("ignore::inspector.NoticeWarning")

TRUTHS, SOFT = ({f"s{i}": roads(i)[side] for i in range(6)} for side in (0, 1))
MODELS = {
    "α-net": SOFT,
    "<b>faint</b>": {name: soft / 2 for name, soft in SOFT.items()},
    "hard": TRUTHS,
}
SET = {"truth": TRUTHS, "models": MODELS, "as_is": True}


def test_the_table_has_the_best_in_bold_arrows_and_a_test(tmp_path):
    paths = [tmp_path / "t.md", tmp_path / "t.tex"]
    inspector.evaluate(**SET, scores="dice,hd95", baseline="hard", sd=True, output=paths)
    markdown, latex = (path.read_text("utf-8") for path in paths)
    assert "| Model | Dice ↑ | HD95 (px) ↓ |" in markdown
    assert "| hard | **1.000 ± 0.000** | **0.000 ± 0.000** |" in markdown
    assert markdown.count("**") == 4
    assert "α-net − hard" in markdown
    assert latex.isascii()
    assert r"$\alpha$-net" in latex


def test_the_test_gives_the_chance_of_so_many_wins():
    result = inspector.evaluate(**SET, scores="dice,apls,kappa", baseline="hard")
    for chance in result.comparisons["α-net"].p_values.values():
        assert chance == pytest.approx(2 / 2**6, abs=0.015)
    assert result.compare("hard", "hard").p_values == {"dice": 1, "apls": 1, "kappa": 1}


def test_models_on_different_scales_are_tested_sample_by_sample():
    better = {name: (soft + TRUTHS[name] * 0.2) / 20 for name, soft in SOFT.items()}
    result = inspector.evaluate(
        truth=TRUTHS, models={"a": SOFT, "b": better}, scores="auroc", as_is=True
    )
    assert result.comparisons["b"].p_values["auroc"] == pytest.approx(2 / 2**6, abs=0.015)


def test_each_model_is_tuned_and_the_result_says_on_what():
    result = inspector.evaluate(**SET, scores="dice", threshold="best")
    best = inspector.sweep(**SET, scores="dice,recall", step=0.01).models["α-net"].best
    assert list(best) == ["dice"]
    best_threshold, best_dice = best["dice"]
    assert result.threshold == best_threshold
    assert result.dice == best_dice
    assert result.compared.threshold == pytest.approx(result.threshold / 2, abs=0.02)
    assert "same samples" in result.tuning
    held_out = inspector.evaluate(**SET, threshold="best", ids=["s0"], tune_ids=["s1", "s2"])
    assert "2 samples, none of them" in held_out.tuning


def test_each_class_has_the_scores_of_its_own_focus(tmp_path):
    truth = np.arange(90).reshape(1, -1).repeat(60, 0) // 30
    pair = {"truth": truth, "prediction": np.roll(truth, 7, 1), "scores": "miou,hd95"}
    result = inspector.evaluate(**pair, each_class=True, output=tmp_path / "t.md")
    for class_id in range(3):
        assert (
            result.by_class[class_id].hd95 == inspector.evaluate(**pair, focus_class=class_id).hd95
        )
    assert "| class 2 ↑ | class 0 HD95 (px) ↓ |" in (tmp_path / "t.md").read_text("utf-8")


def test_one_plane_cannot_stand_for_each_class():
    truth = np.arange(90).reshape(1, -1).repeat(60, 0) // 30
    with pytest.raises(inspector.InputError, match="focus class alone"):
        inspector.evaluate(
            truth=truth, prediction=(truth == 1) * 0.9, focus_class=1, each_class=True
        )


def test_the_report_is_one_file_and_names_stay_text(tmp_path, qapp):
    inspector.evaluate(**SET, output=tmp_path / "r.html", plot=tmp_path / "c.png")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<b>faint" not in page
    assert page.count("<polyline") == 6
    assert 'data-model="α-net" data-layer="Graphs"' in page
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}
    assert Image.open(tmp_path / "c.png").width > 1000


def test_the_figure_has_its_print_width_every_model_and_true_areas(qapp):
    truth = np.ones((3000, 3000), bool)
    truth[0, 0] = False
    striped = truth & (np.random.default_rng(0).random(truth.shape) > 1 / 3)
    models = {"a": truth, "b": striped}
    figure = inspector.figure(
        truth=truth,
        models=models,
        panels=True,
        print_width=127,
        opacity=1,
        subject="lines",
        as_is=True,
    )
    assert figure.width == 360
    pixels = figure.array()
    is_missed = (pixels[100:500] == MISSED).all(axis=2)
    assert not is_missed[:, :1180].any()
    assert is_missed[:, 1250:1750].mean() == pytest.approx(1 / 3, abs=0.02)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_rows_and_an_inset_where_the_models_differ(qapp):
    one, two = (inspector.figure(**SET, rows=rows, inset=True) for rows in ("s1", "s1,s2"))
    assert two.metadata["rows"] == ["s1", "s2"]
    assert two.height > 1.5 * one.height
    with pytest.raises(inspector.InputError, match="no sample 'x'"):
        inspector.figure(**SET, rows="s1,x")


def test_a_model_gains_nothing_by_lacking_samples(tmp_path):
    models = {"whole": SOFT, "partial": {name: SOFT[name] for name in ("s0", "s1", "s2")}}
    given = {"truth": TRUTHS, "models": models, "scores": "dice,auroc,ods", "as_is": True}
    result = inspector.evaluate(**given, missing="empty")
    assert all(result.compared[name] < result[name] - 0.1 for name in result)
    with pytest.warns(inspector.NotScoredWarning):
        inspector.evaluate(**given, baseline="partial", output=tmp_path / "t.md")
    table = (tmp_path / "t.md").read_text("utf-8")
    assert "**" not in table
    assert "| whole − partial | ±0.000 |" in table
