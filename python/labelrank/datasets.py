"""The 21 public label ranking benchmarks, downloaded on first use and checked against SHA-256.

They come from the KEBI group at the University of Marburg, which built them on UCI, Statlog and
yeast expression data. The files are the copies in a fixed commit of scikit-lr.

``python -m labelrank.datasets FOLDER`` downloads them all as ``FOLDER/NAME.csv``.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import pandas as pd
import pooch

__all__ = ["fetch", "load", "names"]

_SOURCE = (
    "https://raw.githubusercontent.com/alfaro96/scikit-lr/"
    "46702a8d7c48ca09987e912421458853e722b160/sklr/datasets/data/label_ranking/ranks"
)
_REGISTRY = Path(__file__).with_suffix(".sha256")


def names() -> list[str]:
    """The names of the data sets.

    >>> names()[:3]
    ['authorship', 'bodyfat', 'calhousing']
    """
    return [file.removesuffix(".csv") for file in _store(None, None).registry]


def fetch(
    name: str, *, folder: str | os.PathLike[str] | None = None, mirror: str | None = None
) -> Path:
    """The path of a data set's CSV file, which is downloaded unless an intact copy is there.

    Parameters
    ----------
    name : str
        One of `names`.
    folder : path, optional
        Where to keep the file; the user's cache folder by default.
    mirror : str, optional
        The address of a folder that serves ``NAME.csv``. The default is the environment variable
        ``LABELRANK_MIRROR``, or else the original.
    """
    if name not in names():
        raise ValueError(f"there is no data set {name!r} (known: {', '.join(names())})")
    return Path(
        _store(folder, mirror).fetch(f"{name}.csv", downloader=_copy if _is_local(mirror) else None)
    )


def load(
    name: str, *, folder: str | os.PathLike[str] | None = None, mirror: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A data set's features and ranks, as ``X, Y``. The arguments are those of `fetch`."""
    table = pd.read_csv(fetch(name, folder=folder, mirror=mirror))
    is_rank = table.columns.str.startswith("L")
    return table.loc[:, ~is_rank], table.loc[:, is_rank]


def _address(mirror: str | None) -> str:
    return os.fspath(mirror or os.environ.get("LABELRANK_MIRROR") or _SOURCE).removeprefix(
        "file://"
    )


def _is_local(mirror: str | None) -> bool:
    return "://" not in _address(mirror)


def _copy(source: str, target: Any, _store: Any, *, check_only: bool | None = None) -> None:
    shutil.copyfile(source, target)


def _store(folder: str | os.PathLike[str] | None, mirror: str | None) -> pooch.Pooch:
    address = _address(mirror).rstrip("/") + "/"
    store = pooch.Pooch(Path(folder or pooch.os_cache("labelrank")), address)
    store.load_registry(_REGISTRY)
    return store


def _main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m labelrank.datasets",
        description="Download the 21 public label ranking benchmarks and verify their checksums.",
    )
    parser.add_argument("folder", help="where to save NAME.csv; intact files are kept")
    parser.add_argument("--mirror", metavar="URL", help="a folder that serves the same files")
    given = parser.parse_args(arguments)
    pooch.get_logger().setLevel("WARNING")
    failed = False
    for name in names():
        try:
            print(fetch(name, folder=given.folder, mirror=given.mirror))
        except (OSError, ValueError) as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
