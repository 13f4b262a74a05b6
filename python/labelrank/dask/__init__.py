"""Label ranking on a Dask cluster. It needs the extra: ``pip install 'labelrank[dask]'``.

Work goes to the current ``distributed.Client``, or else to Dask's threads on this machine.
"""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ModuleNotFoundError(
        "labelrank.dask needs Dask: pip install 'labelrank[dask]'", name="dask"
    )

from ._fit import fit
from ._partitioned import PartitionedLWDRanker
from ._predict import predict, predict_parquet

__all__ = ["PartitionedLWDRanker", "fit", "predict", "predict_parquet"]
