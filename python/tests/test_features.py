from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from labelrank import LinearRanker, LWDRanker
from labelrank._features import training_features
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


LAYOUTS = {
    "float32": lambda array: array.astype(np.float32),
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(">f8"),
    "unaligned": unaligned,
    "objects": lambda array: array.astype(object),
    "masked": lambda array: np.ma.array(np.nan_to_num(array, nan=7), mask=np.isnan(array)),
    "lists": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda array: pd.DataFrame(array).astype("Float64"),
    "polars": lambda array: pl.DataFrame(array).fill_nan(None),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_of_the_same_numbers_gives_the_same_model(layout, make_data):
    X, Y = make_data(50, missing=0.2)
    X = X.astype(np.float32).astype(float)
    X[3, 1] = np.nan
    expected = LinearRanker(penalty=1).fit(X, Y).predict_pairwise(X)
    ranker = LinearRanker(penalty=1).fit(layout(X), layout(Y))
    assert_array_equal(ranker.predict_pairwise(layout(X)), expected)


def test_float64_in_c_order_is_not_copied():
    X = np.ones((5, 2))
    assert training_features(X).values is X


MIXED = {
    "number": [1, None, 3],
    "decimal": [Decimal("0.5"), None, Decimal(2)],
    "flag": [True, None, False],
    "day": [date(1970, 1, 3), None, date(1969, 12, 31)],
    "moment": [datetime(1970, 1, 1, 12), None, datetime(1970, 1, 2)],
    "text": ["x", None, "y"],
}
FRAMES = {
    "pandas": pd.DataFrame(MIXED),
    "objects": pd.DataFrame(MIXED, dtype=object),
    "nullable": pd.DataFrame(MIXED).convert_dtypes(),
    "arrow": pl.DataFrame(MIXED).to_pandas(use_pyarrow_extension_array=True),
    "categorical": pd.DataFrame(MIXED).astype({"text": "category"}),
    "polars": pl.DataFrame(MIXED),
    "enum": pl.DataFrame(MIXED).cast({"text": pl.Enum(["y", "z", "x"])}),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_columns_are_read_by_their_type(frame):
    columns, values = training_features(frame)[:2]
    kinds = ["number", "number", "boolean", "date", "date", "category"]
    assert ([column.kind for column in columns], columns[-1].levels) == (kinds, ["x", "y"])
    assert_allclose(values, [[1, 0.5, 1, 2, 0.5, 0], [np.nan] * 6, [3, 2, 0, -1, 1, 1]])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_queries_are_matched_by_the_names_of_columns_and_levels(frame):
    X = pd.DataFrame({"size": [1.0] * 3, "zone": pd.Categorical([10, 20, 20])})
    ranker = LWDRanker(1).fit(X, ["a>b", "b>a", "b>a"])
    queries = frame({"note": ["p", "q", "r"], "zone": [20.0, 10.0, None], "size": [1, 1, 1]})
    assert ranker.predict_top(queries)[:2].tolist() == [["b"], ["a"]]
    assert ranker.predict_top([[1, 20], [1, 10]]).tolist() == [["b"], ["a"]]
    with pytest.warns(UserWarning, match='"zone" has a category .* not know: "unseen"'):
        assert ranker.predict(frame({"zone": ["unseen"], "size": [None]})).shape == (1, 2)
    with pytest.raises(ValueError, match='needs the feature "zone"'):
        ranker.predict(frame({"size": [1], "area": [10]}))


def test_intervals_are_categories_and_an_array_may_hold_dates():
    assert training_features(pd.DataFrame({"i": pd.interval_range(0, 2)})).columns[0].levels
    assert training_features(np.array([["1970-01-03"]], dtype="M8[D]")).values.item() == 2


def test_a_duration_is_a_number_of_seconds_and_never_a_date():
    durations = pd.DataFrame({"t": pd.to_timedelta([1, 2], unit="min")})
    assert training_features(durations).values.tolist() == [[60], [120]]
    ranker = LWDRanker(1).fit(pd.DataFrame({"t": pd.date_range("2020", periods=2)}), ["a>b", "b>a"])
    with pytest.raises(ValueError, match='column "t": a duration is not a date'):
        ranker.predict(durations)


def test_numbers_stored_as_text_get_a_warning():
    X = pd.DataFrame({"dose": [*map(str, range(19)), "n/a"]})
    with pytest.warns(UserWarning, match='"dose" holds numbers as text'):
        LWDRanker(1).fit(X, ["a>b"] * 20)


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        ([[0], [np.inf]], ValueError, r'row 2 \(index 1\), column "x0": the number is infinite'),
        ([[0], ["tall"]], ValueError, r'row 2 \(index 1\), column "x0": "tall" is not a number'),
        (pd.DataFrame({"h": [1, "tall"]}), ValueError, r'row 2 \(index 1\), column "h"'),
        (
            pd.DataFrame({"h": [1, [2]]}),
            ValueError,
            r'row 1 \(index 0\), column "h": "1" is no list',
        ),
        (pl.DataFrame({"h": [[1], [2, 3]]}), ValueError, r'row 2 \(index 1\), column "h"'),
        (pd.DataFrame([[1, 2]] * 2, columns=["h", "h"]), ValueError, "2 columns are named 'h'"),
        ([[0, 1], [0]], ValueError, r"row 2 \(index 1\): X has 1 values here, but 2"),
        ([0, 1], ValueError, "Reshape your data"),
        (pl.LazyFrame({"h": [1, 2]}), TypeError, "not LazyFrame"),
        ([[1j], [0]], ValueError, "Complex data"),
        (csr_array([[0], [1j]]), ValueError, "Complex"),
        ([[0], [1], [2]], ValueError, "3 rows of features but 2 of rankings"),
    ],
)
def test_bad_features_are_refused_with_their_place(X, error, message):
    with pytest.raises(error, match=message):
        LWDRanker(1).fit(X, ["a>b", "b>a"])


@pytest.mark.parametrize(
    ("shape", "what"),
    [((10**7, 10**5), "cells"), ((10**12, 1), "rows"), ((1, 10**12), "features")],
)
def test_features_past_a_limit_are_refused_before_they_are_copied(shape, what):
    # No machine could hold the copy, so making it would raise MemoryError.
    huge = np.broadcast_to(np.int8(0), shape)
    fitted = LWDRanker(1).fit([[0], [1]], [[1, 2], [2, 1]])
    for X in huge, np.ma.MaskedArray(huge):
        with pytest.raises(ValueError, match=f"too many {what}"):
            LWDRanker(1).fit(X, [[1, 2]])
        with pytest.raises(ValueError, match=f"too many {what}"):
            fitted.predict(X)


def test_frames_and_lists_past_a_limit_are_refused_before_they_are_copied():
    frame = pd.DataFrame(np.broadcast_to(np.int8(0), (10**8, 10**4)), copy=False)
    fitted = LWDRanker(1).fit(np.eye(2, 10**4), [[1, 2], [2, 1]])
    for X in frame, [[0] * 10**5] * 10**6:
        for read in training_features, fitted.predict:
            with pytest.raises(ValueError, match="too many cells"):
                read(X)


def test_a_model_from_a_frame_tells_apart_levels_that_differ_in_case():
    X = pd.DataFrame({"site": ["North", "South"] * 5})
    ranker = LWDRanker(1).fit(X, ["a>b", "b>a"] * 5)
    with pytest.warns(UserWarning, match="south"):
        ranker.predict(pd.DataFrame({"site": ["south"]}))
