"""Label ranking: learn, from examples, to put a fixed set of options in order for a new case.

>>> from labelrank import LWDRanker
>>> ages = [[18], [22], [61], [67]]
>>> tastes = ["Pop>Rock>Jazz", "Pop>Jazz", "Jazz>Rock=Pop", "Jazz>Rock>Pop"]
>>> ranker = LWDRanker(n_neighbors=2).fit(ages, tastes)
>>> ranker.predict_top([[64]], top=3).tolist()
[['Jazz', 'Rock', 'Pop']]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

if TYPE_CHECKING:
    from . import datasets, metrics
    from ._advice import Advice
    from ._cases import Cases
    from ._consensus import Consensus, Groups, consensus
    from ._deciding import Router
    from ._estimators import (
        AdditiveRanker,
        AutoRanker,
        BoostRanker,
        ConstantRanker,
        ConstantScoreRanker,
        ForestRanker,
        GaussianProcessRanker,
        KernelRanker,
        LaplaceRanker,
        LinearRanker,
        LogitRanker,
        LWDRanker,
        MallowsRanker,
        MixedRanker,
        OrdinalRanker,
        PairwiseRanker,
        PLRanker,
        SparseRanker,
        TreeRanker,
        VoteRanker,
        load,
    )
    from ._evaluation import Report, evaluate
    from ._labelwise import LabelwiseRanker
    from ._market import Simulation, Willingness
    from ._planning import Plan, Replay, evaluate_campaign, plan
    from ._ranker import Confidence, Ranker
    from ._table import Table, read_table
    from ._targets import Targets, drop_labels
    from ._tastes import Tastes

__version__ = VERSION
__all__ = [
    "AdditiveRanker",
    "Advice",
    "AutoRanker",
    "BoostRanker",
    "Cases",
    "Confidence",
    "Consensus",
    "ConstantRanker",
    "ConstantScoreRanker",
    "ForestRanker",
    "GaussianProcessRanker",
    "Groups",
    "KernelRanker",
    "LWDRanker",
    "LabelwiseRanker",
    "LaplaceRanker",
    "LinearRanker",
    "LogitRanker",
    "MallowsRanker",
    "MixedRanker",
    "OrdinalRanker",
    "PLRanker",
    "PairwiseRanker",
    "Plan",
    "Ranker",
    "Replay",
    "Report",
    "Router",
    "Simulation",
    "SparseRanker",
    "Table",
    "Targets",
    "Tastes",
    "TreeRanker",
    "VoteRanker",
    "Willingness",
    "consensus",
    "datasets",
    "drop_labels",
    "evaluate",
    "evaluate_campaign",
    "load",
    "metrics",
    "plan",
    "read_table",
]

_MODULES = (
    "_targets",
    "_cases",
    "_table",
    "_consensus",
    "_planning",
    "_advice",
    "_tastes",
    "_market",
    "_deciding",
    "_ranker",
    "_estimators",
    "_labelwise",
    "_evaluation",
)

if not TYPE_CHECKING:
    # Names load on first use, or the command would wait a second for scikit-learn on every run.
    def __getattr__(name: str) -> object:
        if name in ("datasets", "metrics"):
            return import_module(f".{name}", __name__)
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f".{module}", __name__) for module in _MODULES)
        globals()[name] = next(vars(module)[name] for module in modules if name in vars(module))
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
