"""Pickles and model files from each release keep working. The recorded files never change."""

import json
import pickle
from pathlib import Path

import kinds
import labelrank
import pytest
import surface
from numpy.testing import assert_allclose

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
KINDS = sorted(Path(__file__).parent.glob("*/kinds/*.lrk"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_a_release_is_recorded():
    assert labelrank.__version__ in [it.name for it in RELEASES] and KINDS


@each_release
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_released_pickles_answer_as_they_did(release):
    for name, before in json.loads((release / "answers.json").read_text()).items():
        opened = pickle.loads((release / f"{name}.pickle").read_bytes())
        for thing in opened, pickle.loads(pickle.dumps(opened)):
            now = surface.answers(thing)
            assert now["exact"] == before["exact"], name
            assert_allclose(now["close"], before["close"], atol=1e-4, err_msg=name)


@each_release
def test_a_released_model_reads_tables_as_it_did(release, tmp_path):
    surface.write_tables(tmp_path)
    (tmp_path / "model.lrk").write_bytes((release / "command.lrk").read_bytes())
    output = surface.run("predict model.lrk queries.csv", tmp_path)
    assert output == (release / "command.csv").read_text()


def leaves(node):
    if isinstance(node, dict):
        node = list(node.items())
    return (
        [it for child in node for it in leaves(child)] if isinstance(node, list | tuple) else [node]
    )


@pytest.mark.parametrize("model", KINDS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_released_model_of_each_kind_answers_as_it_did(model, tmp_path):
    recorded = json.loads(model.with_suffix(".json").read_text())
    labelrank.load(model).save(again := tmp_path / model.name)
    again.with_suffix(".csv").write_bytes(model.with_suffix(".csv").read_bytes())
    for path in model, again:
        found = kinds.reply(surface.run, path, recorded["flags"])
        for now, before in zip(leaves(found), leaves(recorded["reply"]), strict=True):
            assert now == (
                pytest.approx(before, 1e-4, 1e-4) if isinstance(before, float) else before
            )
