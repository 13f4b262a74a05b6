"""Pickles and model files from each release keep working. The recorded files never change."""

import json
import pickle
from pathlib import Path

import pytest
import surface
from numpy.testing import assert_allclose

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_a_release_is_recorded():
    assert RELEASES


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
