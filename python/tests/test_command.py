"""Python and the command read the same files and give the same answers."""

import io
import json
import subprocess
import sys

import labelrank
import pandas as pd
import polars as pl
import pytest
from labelrank import ForestRanker, LWDRanker, evaluate, read_table
from numpy.testing import assert_array_equal


def ranks_from(command, model, table, labels):
    output = command("predict", model, table, "--format", "ranks")
    return pd.read_csv(io.StringIO(output))[labels]


def test_each_estimator_has_the_defaults_of_the_command(method, music, command, tmp_path):
    command("fit", music, "--id", "person", "--method", method._method, "-o", tmp_path / "m.lrk")
    loaded, table = labelrank.load(tmp_path / "m.lrk"), read_table(music, id="person")
    assert (type(loaded), loaded.get_params()) == (method, method().get_params())
    fitted = method().fit(table.X, table.y)
    assert_array_equal(fitted.predict_pairwise(table.X), loaded.predict_pairwise(table.X))


def test_each_method_of_the_command_has_an_estimator(command):
    described = command("fit", "--help").replace("\n", " ").partition("--method")[2]
    methods = described.partition("possible values:")[2].partition("]")[0]
    assert {name.strip() for name in methods.split(",")} == set(labelrank.Ranker._by_method)


def test_the_command_opens_a_model_from_python(music, command, tmp_path):
    frame = pd.read_csv(music)
    ranker = ForestRanker(trees=20).fit(frame.drop(columns=["person", "ranking"]), frame["ranking"])
    ranker.save(tmp_path / "m.lrk")
    ranks = ranks_from(command, tmp_path / "m.lrk", music, ranker.labels_)
    assert_array_equal(ranks, ranker.predict(frame))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, lambda path: read_table(path).X])
def test_a_model_from_the_command_reads_frames_as_it_reads_files(read, command, tmp_path):
    rows = ["2021-03-04,yes,7,a>b", "2022-01-01,no,7,b>a", ",yes,,b>a", "2020-05-06,,12,a>b"]
    table, model = tmp_path / "t.csv", tmp_path / "m.lrk"
    table.write_text("\n".join(["day,wet,zone,ranking", *rows]))
    command("fit", table, "-o", model, "--method", "linear", "--categorical", "zone")
    expected = read_table(table, categorical="zone").X
    assert [dtype.kind for dtype in expected.dtypes] == ["M", "b", "O"]
    ranker = labelrank.load(model)
    assert_array_equal(ranker.predict_pairwise(read(table)), ranker.predict_pairwise(expected))
    assert_array_equal(ranker.predict(read(table)), ranks_from(command, model, table, ["a", "b"]))


def test_evaluate_gives_the_json_of_the_command(music, command):
    flags = "--method lwd --neighbors 9 --confidence 0.8 --folds 3 --drop 0,0.3 --top 1,2"
    output = command("evaluate", music, "--id", "person", *flags.split(), "--importance", "--json")
    table, ranker = read_table(music, id="person"), LWDRanker(9, confidence=0.8)
    report = evaluate(ranker, table.X, table.y, folds=3, drop=[0, 0.3], top=[1, 2], importance=True)
    assert json.loads(json.dumps(report.to_dict())) == json.loads(output)


def test_read_table_gives_scores_weights_groups_and_folds(tmp_path):
    rows = ["p;1,5;x;2;1;3;4", "q;2,5;y;1;2;6;5", "r;3,5;x;1;1;1;"]
    (tmp_path / "t.csv").write_text("\n".join(["id;dose;site;w;fold;t_a;t_b", *rows]))
    columns = {"id": "id", "group": "site", "weight_column": "w", "fold_column": "fold"}
    table = read_table(tmp_path / "t.csv", scores="t_*", lower_is_better=True, **columns)
    assert table.X.to_dict() == {"dose": {"p": 1.5, "q": 2.5, "r": 3.5}}
    assert_array_equal(table.y.scores, [[3, 4], [6, 5], [1, float("nan")]])
    assert table.y.lower_is_better and table.y.to_ranks()[1].tolist() == [2, 1]
    assert (list(table.sample_weight), list(table.groups)) == ([2, 1, 1], ["x", "y", "x"])
    assert (table.folds.tolist(), table.columns["role"][2]) == ([0, 1, 0], "group")


@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"decimal": "dot"}, "one of 'point', 'comma', not 'dot'"),
        ({"repeated": "last"}, "one of 'first', not 'last'"),
        ({"cutoff": "long"}, "a number, not 'long'"),
        ({"cutoff": True}, "a number, not True"),
        ({"group": 3}, "a string, not 3"),
    ],
)
def test_a_keyword_of_the_wrong_kind_says_what_it_takes(keywords, expected):
    with pytest.raises(ValueError, match=f"^{min(keywords)} must be {expected}$"):
        read_table("absent.csv", **keywords)


def test_bad_files_raise_the_usual_errors(tmp_path):
    path = tmp_path / "t.csv"
    for read in (read_table, labelrank.load):
        with pytest.raises(FileNotFoundError, match=r"t\.csv"):
            read(path)
    path.write_text("x,ranking\n1,a>b\n2,a>a\n")
    with pytest.raises(ValueError, match='line 3, column "ranking"'):
        read_table(path)
    with pytest.raises(TypeError, match="unexpected keyword argument 'rankings'"):
        read_table(path, rankings="ranking")
    with pytest.raises(ValueError, match=r"t\.csv: this is not a labelrank model"):
        labelrank.load(path)
    with pytest.raises(FileNotFoundError):
        LWDRanker(1).fit([[0]], ["a>b"]).save(tmp_path / "absent" / "m.lrk")


def test_the_command_reports_failure_and_does_not_wait_for_numpy(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "labelrank", "inspect", tmp_path / "no.csv"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 1
    assert "error: " in done.stderr
    assert "numpy" not in done.stderr


def test_messages_name_keywords_and_leave_quoted_text_alone(music):
    with pytest.raises(ValueError, match='no column "a --id" for `weight_column`'):
        read_table(music, weight_column="a --id")
    with pytest.warns(UserWarning, match="`categorical` keeps it"):
        read_table(music)
