"""Writes the Parquet files beside it, each with the library that it is named after.

Needs pandas, pyarrow, polars and duckdb.
"""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent


def write_common() -> None:
    """The same three rows from each library, and with each codec."""
    table = pa.table(
        {
            "size": [1.125, None, -3.0],
            "count": [1, 2, None],
            "price": pa.array([Decimal("0.10"), Decimal("-12.35"), None], pa.decimal128(9, 2)),
            "wet": [True, None, False],
            "day": [dt.date(1970, 1, 11), None, dt.date(1969, 12, 31)],
            "at": [dt.datetime(1970, 1, 2, 12), dt.datetime(1969, 12, 31, 18), None],
            "zone": pa.array(["NA", "EU", None]).dictionary_encode(),
            "code": ["01234", "1234", "01234"],
            "soil": [{"ph": 6.5}, None, {"ph": None}],
            "ranking": [["b", "a, c"], None, ["a, c", "b"]],
        }
    )
    frame = table.to_pandas()
    frame.index = pd.Index([7, 3, 5])
    frame.to_parquet(HERE / "pandas.parquet", compression="snappy")
    pl.DataFrame(table).write_parquet(HERE / "polars.parquet", compression="zstd")
    duckdb.from_arrow(table).write_parquet(str(HERE / "duckdb.parquet"), compression="gzip")
    pq.write_table(
        table,
        HERE / "pyarrow.parquet",
        compression="lz4",
        data_page_version="2.0",
        row_group_size=2,
        store_schema=False,
        use_deprecated_int96_timestamps=True,
        write_page_checksum=True,
    )


def write_unusual() -> None:
    """Rare types, a named range as the index, and a row past the limit."""
    table = pa.table(
        {
            "key": pa.array([2**64 - 1, 2**64 - 2], pa.uint64()),
            "large": pa.array([2**32 - 1, 0], pa.uint32()),
            "half": pa.array([-1.5, 0.25], pa.float32()).cast(pa.float16()),
            "time": [dt.time(6), dt.time(18)],
            "vector": [[1.0], [2.0, 3.0]],
            "ranking": ["a>b", "b>a"],
        }
    )
    pq.write_table(table, HERE / "unusual.parquet", compression="none", store_schema=False)
    index = pd.RangeIndex(10, 30, 10, name="plot")
    pd.DataFrame({"ranking": ["a>b", "b>a"]}, index).to_parquet(HERE / "range.parquet")
    long = pa.table({"ranking": ["a" * (65 << 20)]})
    pq.write_table(long, HERE / "bomb.parquet", compression="zstd", write_statistics=False)


write_common()
write_unusual()
