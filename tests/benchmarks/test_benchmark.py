import pytest

from tests.benchmarks import parts
from tests.benchmarks.__main__ import main
from tests.benchmarks.timing import demo_tile


@pytest.mark.parametrize(("seconds", "code", "verdict"), [(1e-9, 0, "met"), (1e9, 1, "MISSED")])
def test_a_chosen_part_runs_alone_and_a_miss_is_the_exit_code(
    tmp_path, monkeypatch, capsys, seconds, code, verdict
):
    monkeypatch.setattr("tests.benchmarks.__main__.real_tile", lambda data: demo_tile())
    monkeypatch.setitem(parts.ALL, "live", lambda bench, _: bench.report("it", seconds, 1))
    assert main([str(tmp_path), "live"]) == code
    [row] = capsys.readouterr().out.splitlines()[4:]
    assert row.startswith("| it |")
    assert row.endswith(f"| 1 T | {verdict} |")
