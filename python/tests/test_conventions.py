"""Frames are read as the command reads files."""

import io
import pickle

import labelrank
import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import LinearRanker, Targets, read_table
from numpy import nan
from numpy.testing import assert_array_equal

KEYS = {"id": "case", "label_column": "label"}
TRAINING = """dose;day;site;ranking
1,5;01.01.2024;north;a>b
-999;15.01.2024;south;b>a
2,5;-999;north;a>b
7;20.02.2024;-999;b>a
4;10.02.2024;south;b>a
3;12.01.2024;north;a>b
"""
CLEAN = pd.DataFrame(
    {
        "dose": [nan, nan, 3.5],
        "day": pd.to_datetime(["2024-01-31", None, None]),
        "site": [None, None, "south"],
    }
)
CODED = {
    "dose": ["-999", "NA", "3,5"],
    "day": ["31.01.2024", "-999", "NA"],
    "site": ["-999", "NA", "south"],
}


@pytest.fixture(scope="module")
def fitted(command, tmp_path_factory):
    def fit(text):
        folder = tmp_path_factory.mktemp("fitted")
        (folder / "t.csv").write_text(text)
        command("fit", folder / "t.csv", "--na=-999", "--method", "linear", "-o", folder / "m.lrk")
        return folder / "m.lrk"

    return fit


@pytest.mark.parametrize(
    "queries",
    [
        pd.DataFrame(CODED),
        pl.DataFrame(CODED),
        pd.DataFrame(CODED, dtype="category"),
        pd.DataFrame(CODED).to_numpy().tolist(),
        pd.DataFrame(CODED).assign(dose=[-999, -999, 3.5], site=[-999, -999.0, "south"]),
        np.array([[-999, "31.01.2024", -999], ["NA", -999, None], [3.5, nan, "south"]], object),
    ],
    ids=["pandas", "polars", "categorical", "lists", "numbers", "objects"],
)
@pytest.mark.filterwarnings("error")
def test_a_model_reads_queries_by_the_conventions_of_its_file(queries, fitted):
    ranker = labelrank.load(fitted(TRAINING))
    for model in ranker, pickle.loads(pickle.dumps(ranker)):
        assert_array_equal(model.predict_pairwise(queries), ranker.predict_pairwise(CLEAN))


def test_the_command_gives_the_same_answers_for_coded_cells(fitted, command, tmp_path):
    model = fitted(TRAINING)
    pd.DataFrame(CODED).to_csv(tmp_path / "q.csv", sep=";", index=False)
    ranks = pd.read_csv(
        io.StringIO(command("predict", model, tmp_path / "q.csv", "--format", "ranks"))
    )
    assert_array_equal(ranks[["a", "b"]], labelrank.load(model).predict(pd.DataFrame(CODED)))


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, lambda rows: np.array(rows, dtype=int)])
def test_a_code_in_an_array_of_numbers_is_missing_and_the_array_is_left_alone(form, fitted):
    ranker = labelrank.load(fitted("dose,ranking\n1,a>b\n2,a>b\n-999,b>a\n8,b>a\n9,b>a\n"))
    queries = form([[-999.0], [2.0]])
    assert_array_equal(ranker.predict_pairwise(queries), ranker.predict_pairwise([[nan], [2]]))
    assert np.asarray(queries)[0, 0] == -999


def test_a_boolean_may_be_given_as_any_number_beside_other_kinds():
    X = pd.DataFrame({"wet": [True, False], "site": ["n", "n"]})
    ranker = LinearRanker(penalty=1).fit(X, ["a>b", "b>a"])
    wins = ranker.predict_pairwise(pd.DataFrame({"wet": [0, 0.25, 0.75, 1], "site": "n"}))[:, 0, 1]
    assert (np.diff(wins) > 0).all()


def test_text_in_a_frame_is_a_category_whatever_it_spells():
    X = pd.DataFrame({"region": ["NA", "EU", "?", None]})
    ranker = LinearRanker(penalty=0.1).fit(X, ["a>b", "b>a", "a>b", "b>a"])
    assert ranker._columns[0].levels == ["?", "EU", "NA"]
    assert ranker.predict_top(X).ravel().tolist() == list("abab")


@pytest.mark.parametrize(
    ("measure", "labels", "values", "expected"),
    [("ranks", "aabc", [3, 0, 2, 1], "c>b>a"), ("scores", "aab", [0.1, 0.2, 0.15], "a=b")],
)
@pytest.mark.filterwarnings("ignore:averaged")
def test_a_long_frame_is_averaged_as_a_file_is(measure, labels, values, expected, tmp_path):
    frame = pd.DataFrame({"case": 1, "label": list(labels), "y": values})
    assert Targets.from_long(frame, **KEYS, **{measure: "y"}).to_strings() == [expected]
    other = pd.DataFrame({"case": 2, "label": ["a", "b"], "y": [1, 2]})
    pd.concat([frame, other]).to_csv(tmp_path / "t.csv", index=False)
    assert read_table(tmp_path / "t.csv", **KEYS, **{measure: "y"}).y.to_strings()[0] == expected


PLOTS = {"farm": list("xxxxyy"), "year, sown": [1, 1, 2, 2, 1, 1], "label": list("ababab")}
PLOTS["gain"] = [1, 2, 4, 3, 5, 5]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_several_columns_may_name_a_case(frame):
    keywords = {"id": ["farm", "year, sown"], "label_column": "label", "scores": "gain"}
    assert Targets.from_long(frame(PLOTS), **keywords).to_strings() == ["b>a", "a>b", "a=b"]
    wanted = [("y", 1), ("y", 2), ("x", 2)]
    as_frame = frame({"year, sown": [1, 2, 2], "dose": [0] * 3, "farm": list("yyx")})
    for ids in wanted, pd.MultiIndex.from_tuples(wanted), as_frame:
        assert Targets.from_long(frame(PLOTS), **keywords, ids=ids).to_strings() == [
            "a=b",
            "",
            "a>b",
        ]
    with pytest.raises(ValueError, match="needs a value for each of farm, year"):
        Targets.from_long(frame(PLOTS), **keywords, ids=["x", "y"])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv.gz", lambda frame, path: frame.to_csv(path, index=False)),
        ("t.parquet", pd.DataFrame.to_parquet),
        ("t.json", lambda frame, path: frame.to_json(path, orient="records")),
        ("t.jsonl", lambda frame, path: frame.to_json(path, orient="records", lines=True)),
    ],
)
def test_read_table_takes_each_format_with_several_ids_and_rows_without(name, write, tmp_path):
    control = pd.DataFrame({"label": ["a"], "gain": [9]})
    write(
        pd.concat([pd.DataFrame(PLOTS), control], ignore_index=True).convert_dtypes(),
        tmp_path / name,
    )
    keywords = {"id": ["farm", "year, sown"], "label_column": "label", "scores": "gain"}
    with pytest.raises(ValueError, match="`skip_missing_id`"):
        read_table(tmp_path / name, **keywords)
    with pytest.warns(UserWarning, match="skipped"):
        table = read_table(tmp_path / name, **keywords, skip_missing_id=True)
    assert (table.ids, table.y.to_strings()) == (["x,1", "x,2", "y,1"], ["b>a", "a>b", "a=b"])


@pytest.mark.parametrize("labels", [["NA", "?", "a>b"], ["a", "A", "1.0"], [1.5, 2, True]])
def test_labels_in_frames_are_the_users_own_values(labels):
    choices = pd.DataFrame([labels], columns=["1st*", "1st?", 3], dtype=object)
    long = pd.DataFrame({"case": 0, "label": pd.Series(labels, dtype=object), "y*": [1, 2, 3]})
    for targets in Targets.from_orders(choices), Targets.from_long(long, **KEYS, ranks="y*"):
        assert targets.labels[np.argsort(targets.to_ranks()[0])].tolist() == labels


def test_a_blank_choice_is_no_label():
    choices = pd.DataFrame([["a", "b", ""], ["b", " ", "a"]])
    with pytest.warns(UserWarning, match="a choice follows an empty one"):
        assert Targets.from_orders(choices).to_strings() == ["a>b", "b>a"]
    assert Targets.from_orders(pd.DataFrame([["c", ("a", "b")]])).to_strings() == ["c>a=b"]


def test_a_model_keeps_the_missing_codes_of_the_table_that_python_read(command, tmp_path):
    rows = "".join(f"{x},{'a>b' if x < 5 else 'b>a'}\n" for x in [1, 2, 8, 9] * 3)
    (tmp_path / "t.csv").write_text("x,ranking\n" + rows + "-999,b>a\n" * 3)
    table = read_table(tmp_path / "t.csv", na="-999")
    labelrank.LWDRanker(1).fit(table.X, table.y).save(tmp_path / "m.lrk")
    assert command("predict", tmp_path / "m.lrk", tmp_path / "t.csv").endswith("b>a\n")
