"""Tests of the scripts here, on synthetic data. They run `labelrank` from PATH."""

# mypy: allow-untyped-defs

import random
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import published
import pytest
import reproduce
from experiment import Experiment

HERE = Path(__file__).parent
PUBLIC_SETS = [one for one in published.DATA_SETS.values() if one.table == 2]
CELLS = [cell for one in PUBLIC_SETS for cell in published.cells(one, (0, 30, 60))]


def run(script, *arguments):
    command = [sys.executable, "-X", "utf8", HERE / script, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def imitate_sushi(folder, orders):
    """Files in the layout of the real ones. The first feature is the favorite item."""
    people = [f"{9000 + n}\t{order[0]}" + "\t0" * 9 for n, order in enumerate(orders)]
    lines = ["10 1", *("0 10 " + " ".join(map(str, order)) for order in orders)]
    (folder / "sushi3.udata").write_text("\n".join(people) + "\n")
    (folder / "sushi3a.5000.10.order").write_text("\n".join(lines) + "\n")


def test_sushi_orders_become_ranks_and_the_id_is_left_out(tmp_path):
    imitate_sushi(tmp_path, [[5, 0, 3, 4, 6, 9, 8, 1, 7, 2]])
    assert run("make_sushi.py", tmp_path, tmp_path).returncode == 0
    header, row = (tmp_path / "sushi.csv").read_text().splitlines()
    assert header.split(",")[9:11] == ["A10", "L1"]
    assert row == "5,0,0,0,0,0,0,0,0,0,2,8,10,3,4,1,5,9,7,6"


@pytest.mark.parametrize("order", [[1] * 10, [0, 1, 2], [*range(9), "x"]])
def test_a_bad_sushi_order_is_refused_with_its_line(tmp_path, order):
    imitate_sushi(tmp_path, [range(10), order])
    refusal = run("make_sushi.py", tmp_path, tmp_path)
    assert refusal.returncode == 1
    assert "sushi3a.5000.10.order, line 3: expected" in refusal.stderr
    assert not (tmp_path / "sushi.csv").exists()


def test_sushi_gives_table_3_and_curves(tmp_path):
    # Everybody agrees, so a correct run has a tau of 1.
    imitate_sushi(tmp_path, [[5, 0, 3, 4, 6, 9, 8, 1, 7, 2]] * 30)
    run("make_sushi.py", tmp_path, tmp_path)
    done = run("reproduce.py", tmp_path, "--sets", "sushi", "--repeats", "1", "--output", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "| sushi | lwd    | 1.000 (0.323) |" in done.stdout
    assert "| sushi | lwd    | 1.000 (0.325) |" in done.stdout
    lines = ElementTree.parse(tmp_path / "paper-top.svg").findall(".//{*}g/{*}polyline")
    assert [len(line.attrib["points"].split()) for line in lines] == [8, 8]


def test_the_sets_of_table_3_are_optional_and_those_of_table_2_are_not(tmp_path):
    for name in [*(one.name for one in PUBLIC_SETS), "students"]:
        (tmp_path / f"{name}.csv").touch()
    students = published.DATA_SETS["students"]
    assert reproduce.choose_sets(tmp_path, None, with_table_3=True) == [*PUBLIC_SETS, students]
    (tmp_path / "iris.csv").unlink()
    with pytest.raises(SystemExit, match=r"lacks iris\.csv"):
        reproduce.choose_sets(tmp_path, None, with_table_3=True)


@pytest.mark.parametrize(
    ("n_short", "retrial_gap", "matches"),
    [(0, -1, True), (3, -0.019, True), (4, 0, False), (1, -0.021, False)],
)
def test_the_check_allows_three_cells_that_label_order_repairs(
    monkeypatch, n_short, retrial_gap, matches
):
    def measure(self, method, cells):
        for cell in cells:
            gap = -0.021 if cell in CELLS[:n_short] else -0.019
            gap = retrial_gap if self.tie_break == "label-order" else gap
            self.taus[method, cell] = published.tau(method, cell) + gap

    monkeypatch.setattr(Experiment, "measure", measure)
    experiment = Experiment("labelrank", Path(), 5, 1)
    assert reproduce.rebuild_table(experiment, ["lwd"], PUBLIC_SETS) == matches


def test_the_check_fails_on_noise(tmp_path):
    generator = random.Random(0)
    rows = [",".join(map(str, [n / 3, *generator.sample([1, 2, 3, 4], 4)])) for n in range(30)]
    for one in PUBLIC_SETS:
        (tmp_path / f"{one.name}.csv").write_text("\n".join(["A1,L1,L2,L3,L4", *rows]))
    done = run("reproduce.py", tmp_path, "--check")
    assert done.returncode == 1
    assert "0 of 40 distinct cells" in done.stdout
    assert "The check failed" in done.stderr
