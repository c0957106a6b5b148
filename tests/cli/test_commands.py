import csv
import json
import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
from PIL import Image

import inspector
from inspector.cli import main
from inspector.core.layers import FOUND, MISSED
from tests.conftest import ROOT
from tests.reviewing.helpers import first_version
from tests.scenes import command, two_towns, write_set


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def folder(tmp_path):
    return write_set(tmp_path / "set", ["=1+1", "b", "c"])


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_json_is_all_that_is_printed_and_equals_the_api(run, folder):
    code, out, err = run("score", folder, "--threshold", 0.4, "--radius", 3, "--json")
    printed, result = json.loads(out), inspector.evaluate(folder, threshold=0.4, radius=3)
    assert code == 0
    assert err == ""
    assert printed["summary"] == dict(result)
    assert printed["samples"] == [{"name": row.name, "scores": dict(row)} for row in result.samples]
    assert (
        printed["settings"].items()
        >= {"threshold": 0.4, "radius": 3, "snap": 4, "protocol": "spacenet"}.items()
    )
    assert printed["version"] == inspector.__version__


def test_the_table_names_the_reading_the_protocol_and_why_a_score_is_missing(run, tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((9, 9), bool))
    pair = "--truth", tmp_path / "a.npy", "--prediction", tmp_path / "a.npy"
    out = run("score", *pair, "--scores", "apls,miou", "--protocol", "sat2graph")[1]
    assert "truth: 0/1 mask" in out
    assert "n/a  Sat2Graph-style, city, 1 px as 1 m (assumed); there is no pair" in out
    assert json.loads(run("score", *pair, "--scores", "apls,miou", "--json")[1])["summary"] == {
        "apls": None,
        "miou": 1,
    }


def test_several_classes_get_a_table_by_class(run):
    out = run("score", ROOT / "resources/demo", "--scores", "miou")[1]
    assert [line.split()[0] for line in out.splitlines()[-5:]] == [
        "background",
        "road",
        "building",
        "tree",
        "water",
    ]


@pytest.mark.parametrize("verb", ["score", "view"])
@pytest.mark.parametrize("fault", ["missing", "damaged", "wrong size"])
def test_bad_input_is_one_sentence_and_exit_code_2(run, folder, verb, fault):
    bad = folder / "bad.png"
    if fault == "damaged":
        bad.write_bytes((folder / "prediction/b.png").read_bytes()[:900])
    elif fault == "wrong size":
        Image.new("L", (7, 5)).save(bad)
    code, out, err = run(verb, "--truth", folder / "truth/b.png", "--prediction", bad)
    assert code == 2
    assert out == ""
    assert err.count("\n") == 1
    assert "bad.png" in err


def test_one_bad_file_costs_only_its_row_and_names_stay_text(run, folder, tmp_path):
    (folder / "prediction/b.png").write_bytes(b"not a picture")
    code, out, err = run("score", folder, "--output", tmp_path / "scores.csv")
    assert code == 1
    assert "2 of 3 samples" in out
    assert "b.png" in err
    first, second, failed = rows_of(tmp_path / "scores.csv")
    assert first["name"] == "'=1+1"
    assert first["threshold"] == "0.5"
    assert first["version"] == inspector.__version__
    assert (
        float(second["apls"])
        == inspector.evaluate(
            truth=folder / "truth/c.png", prediction=folder / "prediction/c.png"
        ).apls
    )
    assert failed["name"] == "b"
    assert failed["apls"] == ""


def test_an_input_is_never_written(run, tmp_path):
    table = tmp_path / "roads.csv"
    table.write_text(text := 'ImageId,WKT_Pix\na,"LINESTRING (0 0, 50 0)"\n')
    assert run("score", "--truth", table, "--prediction", table, "--output", table)[0] == 2
    assert table.read_text() == text


def test_tables_for_papers(run, folder, tmp_path):
    other = write_set(tmp_path / "other", ["=1+1", "b", "c"], seed=1)
    second = (other / "prediction").rename(tmp_path / "u_net|2")
    for suffix in ("md", "tex"):
        run(
            "score",
            folder,
            "--compare",
            second,
            "--scores",
            "iou,topo_f1",
            "--output",
            tmp_path / f"t.{suffix}",
        )
    lines = (tmp_path / "t.md").read_text().splitlines()
    assert lines[0] == "| Model | IoU ↑ | TOPO F1 (Sat2Graph-style, city) ↑ |"
    assert lines[2].startswith(f"| prediction | **{inspector.evaluate(folder).iou:.3f}** |")
    assert [line.split(" | ")[0] for line in lines[3:6]] == [
        r"| u\_net\|2",
        "| Difference",
        "| 95 % interval",
    ]
    tex = (tmp_path / "t.tex").read_text()
    assert tex.isascii()
    assert r"u\_net\textbar{}2 &" in tex
    assert r"95 \% interval & $-$0." in tex


def test_failures_are_written_in_map_coordinates(run, tmp_path):
    grid = {"crs": "EPSG:32631", "transform": rasterio.Affine(1, 0, 500_000 - 260, 0, -1, 120)}
    for name, values in zip(("t", "p"), two_towns(), strict=True):
        with rasterio.open(
            tmp_path / f"{name}.tif", "w", "GTiff", 520, 240, 1, dtype="float32", **grid
        ) as file:
            file.write(values, 1)
    for suffix in ("geojson", "csv"):
        run(
            "score",
            "--truth",
            tmp_path / "t.tif",
            "--prediction",
            tmp_path / "p.tif",
            "--failures",
            tmp_path / f"f.{suffix}",
        )
    first = json.loads((tmp_path / "f.geojson").read_text())["features"][0]
    # The bridge lies where the zone's central meridian meets the equator.
    assert np.allclose(first["geometry"]["coordinates"], (3, 0), atol=1e-4)
    assert (
        float(rows_of(tmp_path / "f.csv")[0]["apls_gain"]) == first["properties"]["apls_gain"] > 0.2
    )


def test_sweep_writes_a_table_and_a_plot(run, folder, tmp_path, qapp):
    out = run(
        "sweep",
        folder,
        "--step",
        0.25,
        "--scores",
        "dice",
        "--output",
        tmp_path / "s.csv",
        "--plot",
        tmp_path / "s.svg",
    )[1]
    dice = {t: inspector.evaluate(folder, threshold=t).dice for t in (0.25, 0.5, 0.75, 1)}
    assert {
        float(row["threshold"]): float(row["dice"]) for row in rows_of(tmp_path / "s.csv")
    } == dice
    assert f"{max(dice.values()):.3f}" in out.split("at threshold")[1]
    assert f"{max(dice.values()):.3f} at" in (tmp_path / "s.svg").read_text()


def test_render_needs_no_display_and_writes_the_worst(folder, tmp_path):
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    done = command(
        "render",
        folder,
        "--layers",
        "completeness",
        "--opacity",
        1,
        "--worst",
        2,
        "--output",
        tmp_path / "f.png",
        env=environment,
    )
    worst = sorted(inspector.evaluate(folder).samples, key=lambda row: row.apls)[:2]
    assert done.returncode == 0, done.stderr
    for path, row in zip(done.stdout.splitlines(), worst, strict=True):
        with Image.open(path) as picture:
            assert json.loads(picture.text["Description"])["sample"] == row.name
            assert {FOUND, MISSED} <= {
                colour for _, colour in picture.convert("RGB").getcolors(2**20)
            }


def test_every_kind_of_figure(folder, tmp_path, qapp):
    def render(name, **options):
        return inspector.render(folder, sample="b", output=tmp_path / name, radius=3, **options)[0]

    svg = ElementTree.parse(render("f.svg", layers="apls", caption="<b>&")).getroot()
    assert "<b>&" in [text.text for text in svg.findall(".//{*}text")]
    assert len(svg.findall(".//{*}path")) >= 4
    assert json.loads(svg.find("{*}desc").text)["settings"]["radius"] == 3
    pdf = render("f.pdf").read_bytes()
    assert b"/Font" in pdf
    assert b'"radius": 3' in pdf
    assert Image.open(render("f.png", scale=0.5)).size == (400, 300)
    assert Image.open(render("row.png", panels=True, scale=1)).width == round(180 / 25.4 * 72) * 2.5
    for name in ("f.gif", "f.webp"):
        with Image.open(render(name, scale=0.3)) as film:
            assert film.n_frames == 32
            assert b'"animated": "threshold"' in film.info.get("comment", film.info.get("xmp"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":9137"}])
def test_without_a_display_it_says_what_to_run(display):
    environment = {
        k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"
    }
    done = command(env=environment | display)
    assert done.returncode == 2
    assert "`inspector score`" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_missing_system_library_is_named(run, monkeypatch):
    def fail(name):
        raise ImportError("libxcb-cursor.so.0: cannot open shared object file")

    monkeypatch.setattr("inspector.rendering.application.import_module", fail)
    code, _, err = run()
    assert code == 2
    assert "libxcb-cursor.so.0" in err
    assert "apt install libxcb-cursor0" in err


def test_scoring_loads_no_qt_and_miou_no_numba(folder):
    script = (
        "import sys, inspector.cli; inspector.cli.main(sys.argv[1:]);"
        "print({'PySide6', 'pyqtgraph', 'numba', 'skimage', 'dask'} & set(sys.modules))"
    )
    out = subprocess.check_output(
        [sys.executable, "-c", script, "score", folder, "--scores", "miou"], cwd=ROOT, text=True
    )
    assert out.splitlines()[-1] == "set()"


def test_processes_give_the_same_numbers(run, tmp_path, monkeypatch):
    expected = dict(inspector.evaluate(write_set(tmp_path, map(str, range(32)))))
    usual = command("score", tmp_path, "--jobs", 2, "--json").stdout
    monkeypatch.setattr("inspector.cli.workers._start_method", lambda: "spawn")
    spawned = run("score", tmp_path, "--jobs", 2, "--json")[1]
    assert json.loads(usual)["summary"] == json.loads(spawned)["summary"] == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_ctrl_c_leaves_no_file_and_no_process(tmp_path):
    write_set(tmp_path, ["0"])
    for role in ("truth", "prediction"):
        for i in range(1, 5000):
            os.link(tmp_path / role / "0.png", tmp_path / role / f"{i}.png")
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    words = [
        sys.executable,
        ROOT / "main.py",
        "score",
        tmp_path,
        "--jobs",
        "2",
        "--output",
        tmp_path / "s.csv",
    ]
    process, shown = subprocess.Popen(words, stderr=terminal, start_new_session=True), b""
    os.close(terminal)
    while shown.count(b"/5000") < 2:
        shown += os.read(reader, 4096)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    # The terminal closes when the last process that holds it has gone.
    with pytest.raises((OSError, EOFError)):
        while more := os.read(reader, 4096):
            shown += more
            time.sleep(0.01)
        raise EOFError
    assert b"Traceback" not in shown
    assert sorted(path.name for path in tmp_path.iterdir()) == ["prediction", "truth"]


def test_only_scoring_finds_the_best_threshold(run, folder):
    code, _, message = run("render", folder, "--threshold", "best", "--output", folder / "a.png")
    assert code == 2
    assert "give the number that it finds" in message


def test_neither_a_review_nor_an_unpaired_file_is_written_over(run, folder, qapp):
    review, unpaired = folder / "review.json", folder / "truth/b.png"
    first_version(review, truth=folder / "truth", prediction=folder / "prediction")
    (folder / "prediction/b.png").unlink()
    review_before, unpaired_before = review.read_bytes(), unpaired.read_bytes()
    assert "never overwritten" in run("score", review, "--output", review)[2]
    assert "never overwritten" in run("render", folder, "--sample", "c", "--output", unpaired)[2]
    assert review.read_bytes() == review_before
    assert unpaired.read_bytes() == unpaired_before


def test_verbose_logs_the_encoding_and_the_workers_beside_clean_json(folder):
    done = command("score", folder, "--scores", "iou", "--jobs", 2, "--json", "--verbose")
    assert json.loads(done.stdout)["scored"] == 3
    assert "8-bit probability" in done.stderr
    assert "ThreadPoolExecutor" in done.stderr
