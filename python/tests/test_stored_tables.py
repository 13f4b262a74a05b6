"""Lists of numbers, folders of Parquet parts, and other things that tools really write."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from labelrank import AutoRanker, load, read_table
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def frame():
    vectors = np.random.default_rng(0).integers(-8, 8, (120, 3)) / 4
    table = pd.DataFrame(
        {"emb": vectors.tolist(), "ranking": np.where(vectors[:, 1] > 0, "a>b", "b>a")}
    )
    table.loc[0, "emb"] = None
    return table


def test_a_column_of_lists_is_a_vector_in_every_source(frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    fixed = pa.array(frame["emb"][1:], pa.list_(pa.float32(), 3))
    pq.write_table(
        pa.table({"emb": fixed, "ranking": frame["ranking"][1:]}), tmp_path / "f.parquet"
    )
    wanted = np.array([[np.nan] * 3, *frame["emb"][1:]])
    for source in (*tmp_path.iterdir(), frame, pl.from_pandas(frame)):
        X = read_table(source).X
        assert X.columns.tolist() == ["emb[0]", "emb[1]", "emb[2]"]
        assert_array_equal(X, wanted[-len(X) :])
    assert read_table(tmp_path / "t.parquet", ignore="emb").X.shape == (120, 0)


def test_models_take_vectors_in_files_frames_and_requests(frame, command, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    command("fit", tmp_path / "t.parquet", "-o", tmp_path / "file.lrk")
    AutoRanker().fit(frame[["emb"]], frame["ranking"]).save(tmp_path / "frame.lrk")
    requests = [{"emb": [0, 2, 0]}, {"emb": [0, -2.0, None]}, {"emb": [1, 2]}]
    for model in (tmp_path / "file.lrk", tmp_path / "frame.lrk"):
        found = pd.read_csv(io.StringIO(command("predict", model, tmp_path / "t.parquet")))
        assert (found["ranking"] == frame["ranking"]).mean() > 0.95
        line = [
            sys.executable,
            "-m",
            "labelrank",
            "predict",
            model,
            "-",
            "--json-lines",
            "--keep-going",
        ]
        text = "\n".join(map(json.dumps, requests))
        done = subprocess.run(line, input=text, capture_output=True, text=True, timeout=60)
        first, second, third = map(json.loads, done.stdout.splitlines())
        assert (first["order"][0], second["order"][0]) == ("a", "b")
        assert "has 2 numbers" in third["error"]
        assert load(model).predict_top(pd.DataFrame(requests[:2])).tolist() == [["a"], ["b"]]
        assert load(model).predict_top(requests[1]).tolist() == [["b"]]
        with pytest.raises(ValueError, match="has 2 numbers"):
            load(model).predict(requests[2])


def test_a_list_of_another_length_is_refused_with_its_place(frame, tmp_path):
    frame = frame.assign(emb=[*frame["emb"][:-1], [1.0]])
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (frame, tmp_path / "t.parquet"):
        with pytest.raises(ValueError, match=r'row 120, column "emb": the list has 1 number'):
            read_table(source)


@pytest.mark.parametrize(
    ("lists", "wanted"),
    [
        ([[["a"], ["b", "c"]], [["c"], ["b"], ["a"]]], ["a>b=c", "c>b>a"]),
        ([[2, 1, 3], [3, 2, 1]], ["2>1>3", "3>2>1"]),
        ([[[2], [1, 3]], [[3], [2], [1]]], ["2>1=3", "3>2>1"]),
    ],
)
def test_lists_of_ties_or_of_numbers_are_rankings_as_in_csv(lists, wanted, tmp_path):
    frame = pd.DataFrame({"x": [1, 2], "ranking": lists})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    for source in (*tmp_path.iterdir(), frame):
        assert read_table(source).y.to_strings() == wanted


def test_the_constants_that_python_writes_in_json(tmp_path):
    rows = [
        {"x": np.nan, "far": np.inf, "ranking": "NaN a>b"},
        {"x": 2, "far": -np.inf, "ranking": "b>NaN a"},
    ]
    (tmp_path / "t.json").write_text(json.dumps(rows))
    table = read_table(tmp_path / "t.json", ignore="far")
    assert table.y.labels.tolist() == ["NaN a", "b"]
    assert_array_equal(table.X["x"], [np.nan, 2])


@pytest.fixture
def folder(tmp_path):
    for at in range(11):
        part = pd.DataFrame({"x": [at, at + 0.5], "ranking": ["a>b", "b>a"]})
        part.iloc[:, :: 1 if at % 2 else -1].to_parquet(tmp_path / f"part.{at}.parquet")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part.0.parquet.crc").write_text("sum")
    return tmp_path


def test_a_folder_is_one_table(folder, tmp_path_factory):
    pd.DataFrame({"x": [None], "ranking": ["a>b"]}).to_parquet(folder / "part.11.parquet")
    assert_array_equal(read_table(folder).X["x"], [*np.arange(0, 11, 0.5), np.nan])
    hive = pd.DataFrame({"site": ["new york", "oslo/x"] * 2, "x": range(4), "ranking": "a>b"})
    hive.to_parquet(path := tmp_path_factory.mktemp("hive"), partition_cols=["site"])
    assert read_table(path).X.sort_values("x")["site"].tolist() == hive["site"].tolist()


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"ranking": ["a>b"]}, ': there is no column "x"'),
        ({"x": [1], "y": [1], "ranking": ["a>b"]}, ': the column "y" is not in'),
        ({"x": ["one"], "ranking": ["a>b"]}, ', column "x": the column has another type'),
        ({"x": [1, 2], "ranking": ["a>b", "a>a"]}, ', row 2, column "ranking"'),
        (None, ": the Parquet data is damaged"),
    ],
)
def test_a_part_that_is_wrong_is_named(folder, part, cause):
    path = folder / "part.7.parquet"
    pd.DataFrame(part).to_parquet(path) if part else path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"part.7.parquet{cause}"):
        read_table(folder)


@pytest.mark.parametrize(
    ("usual", "odd"),
    [(b"\x16\x04\x19\x1c", b"\x16\x00\x19\x1c"), (b"\x26\x08\x49", b"\x26\x08\x26\x00\x29")],
    ids=["a total of no rows", "a dictionary at offset 0"],
)
def test_the_quirks_of_old_writers(usual, odd, tmp_path):
    table, path = pa.table({"ranking": ["a>b", "b>a"]}), tmp_path / "t.parquet"
    pq.write_table(table, path, use_dictionary=False, write_statistics=False)
    whole = path.read_bytes()
    start = -8 - int.from_bytes(whole[-8:-4], "little")
    footer = whole[start:-8].replace(usual, odd, 1)
    path.write_bytes(whole[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    assert path.read_bytes() != whole and pq.read_table(path) == table
    assert read_table(path).y.to_strings() == ["a>b", "b>a"]
