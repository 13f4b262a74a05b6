"""Programs and pickles from each release keep working. The recorded files never change."""

import json
import pickle
from pathlib import Path

import pytest
import surface
from numpy.testing import assert_allclose

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/python.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def accepts_every_call(now, before):
    def positional(parameters):
        return [name for name, kind, _ in parameters if kind.startswith("POSITIONAL")]

    old = {name: default for name, _, default in before}
    new = {name: default for name, _, default in now}
    return (
        positional(now)[: len(positional(before))] == positional(before)
        and all(name in new and default in (None, new[name]) for name, default in old.items())
        and all(name in old or default or "VAR" in kind for name, kind, default in now)
    )


def test_a_release_is_recorded():
    assert RELEASES


def test_a_changed_signature_is_told_from_an_extended_one():
    x, top = ["X", "POSITIONAL_OR_KEYWORD", None], ["top", "POSITIONAL_OR_KEYWORD", "1"]
    assert accepts_every_call([x, top, ["new", "KEYWORD_ONLY", "None"]], [x, top])
    for broken in [x], [top, x], [x, [*top[:2], "2"]], [x, top, ["new", "KEYWORD_ONLY", None]]:
        assert not accepts_every_call(broken, [x, top])


@each_release
def test_released_python_names_accept_the_calls_that_they_did(release):
    now = surface.python_api()
    for name, before in recorded(release, "python").items():
        assert name in now
        assert before is None or accepts_every_call(now[name], before), name


@each_release
def test_released_flags_fields_and_headers_remain(release):
    now = surface.command_api()
    for line, before in recorded(release, "command").items():
        assert set(before) - set(now[line]) == set(), line


@each_release
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_released_pickles_answer_as_they_did(release):
    for name, before in recorded(release, "answers").items():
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
