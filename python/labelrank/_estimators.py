"""One estimator for each method. Each also has the parameters and attributes of `Ranker`."""

from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from . import _native
from ._params import Aggregate, Auto, Distance, Loss, Names, NeighborWeights, TieBreak
from ._ranker import Ranker, from_model
from ._typing import Floats


@dataclass(eq=False, repr=False, kw_only=True)
class _MonotoneRanker(Ranker):
    decreasing: Names = None
    increasing: Names = None


@dataclass(eq=False, repr=False, kw_only=True)
class AutoRanker(_MonotoneRanker, method="auto"):
    """Tunes several methods and blends them. Start here; ``members_`` shows what it chose.

    Parameters
    ----------
    distance : {"euclidean", "manhattan", "cosine"}, default="euclidean"
        What makes a training row near, for the member that uses nearest neighbors.
    decreasing, increasing : str or list of str, optional
        The varying features that may only lower, or only raise, a label's chance.
    objective, scale, confidence, random_state, n_jobs
        See `Ranker`.

    Examples
    --------
    >>> import numpy as np
    >>> ages = np.arange(20, 80).reshape(-1, 1)
    >>> tastes = ["Pop>Rock>Jazz"] * 30 + ["Jazz>Rock>Pop"] * 30
    >>> AutoRanker().fit(ages, tastes).predict_top([[25], [75]]).tolist()
    [['Pop'], ['Jazz']]
    """

    distance: Distance = "euclidean"


@dataclass(eq=False, repr=False)
class _NeighborsRanker(Ranker):
    n_neighbors: int | Auto = "auto"
    _: KW_ONLY
    neighbor_weights: NeighborWeights = "uniform"
    distance: Distance = "euclidean"


@dataclass(eq=False, repr=False, kw_only=True)
class LWDRanker(_NeighborsRanker, method="lwd"):
    """Labelwise decomposition: nearest neighbors, a loss on rank intervals, optimal assignment.

    Parameters
    ----------
    n_neighbors : int or "auto", default="auto"
        The number of neighbors, capped at the usable rows.
    neighbor_weights : {"uniform", "distance"}, default="uniform"
        Whether neighbors count the same, or less with distance.
    distance : {"euclidean", "manhattan", "cosine", "jaccard", "precomputed"}, default="euclidean"
        What makes a training row near. If precomputed, ``X`` holds the distances to them all.
    loss : {"l1", "l2"}, default="l1"
        The cost of putting a label outside its interval of possible ranks.
    tie_break : {"evidence", "label-order"}, default="evidence"
        The choice among assignments of equal loss.
    objective, scale, confidence, random_state, n_jobs
        See `Ranker`.

    Examples
    --------
    >>> import numpy as np
    >>> X, Y = [[0.0], [0.1], [1.0]], [[1, 2, 3], [1, np.nan, 2], [3, 2, 1]]
    >>> LWDRanker(n_neighbors=2, scale=None).fit(X, Y).predict([[0.2]])
    array([[1, 2, 3]])
    """

    loss: Loss = "l1"
    tie_break: TieBreak = "evidence"


class PLRanker(_NeighborsRanker, method="pl"):
    """A Plackett-Luce fit on the nearest neighbors.

    It has the parameters of `LWDRanker`, except ``loss`` and ``tie_break``.
    """


class MallowsRanker(_NeighborsRanker, method="mallows"):
    """A Mallows fit on the nearest neighbors.

    It has the parameters of `LWDRanker`, except ``loss`` and ``tie_break``.
    """


class VoteRanker(_NeighborsRanker, method="vote"):
    """A pairwise vote of the nearest neighbors.

    It has the parameters of `LWDRanker`, except ``loss`` and ``tie_break``.
    """


@dataclass(eq=False, repr=False, kw_only=True)
class ForestRanker(Ranker, method="forest"):
    """Ranks by the training rows that share leaves with the query in randomized trees.

    Parameters
    ----------
    trees : int or "auto", default="auto"
        The number of trees; "auto" is 200.
    leaf_size : int or "auto", default="auto"
        The fewest rows that a tree gives a query.
    aggregate : {"vote", "interval", "pl", "mallows"}, default="vote"
        How those rows become a ranking.
    loss, tie_break
        As in `LWDRanker`, for ``aggregate="interval"``.
    objective, scale, confidence, random_state, n_jobs
        See `Ranker`.
    """

    trees: int | Auto = "auto"
    leaf_size: int | Auto = "auto"
    aggregate: Aggregate = "vote"
    loss: Loss = "l1"
    tie_break: TieBreak = "evidence"


@dataclass(eq=False, repr=False, kw_only=True)
class _PenalizedRanker(Ranker):
    penalty: float | Auto = "auto"


class LinearRanker(_PenalizedRanker, method="linear"):
    """One linear utility for each label, fitted jointly on the observed pairs.

    Parameters
    ----------
    penalty : float or "auto", default="auto"
        The strength of the L2 penalty.
    objective, scale, confidence, random_state, n_jobs
        See `Ranker`.
    """


class LaplaceRanker(_PenalizedRanker, method="laplace"):
    """One utility for each label, which may bend sharply along the features that matter.

    It has the parameters of `LinearRanker`.
    """


class AdditiveRanker(_PenalizedRanker, method="additive"):
    """One utility for each label that is a sum of curves, one for each feature.

    It has the parameters of `LinearRanker`.
    """


class SparseRanker(_PenalizedRanker, method="sparse"):
    """One linear utility for each label, on every word, level and sparse feature.

    It has the parameters of `LinearRanker`.
    """


class PairwiseRanker(_PenalizedRanker, method="pairwise"):
    """One logistic classifier for each pair of labels, then a vote.

    It has the parameters of `LinearRanker`.
    """


@dataclass(eq=False, repr=False, kw_only=True)
class KernelRanker(_PenalizedRanker, method="kernel"):
    """One smooth nonlinear utility for each label.

    Parameters
    ----------
    penalty : float or "auto", default="auto"
        The strength of the L2 penalty.
    gamma : float or "auto", default="auto"
        The kernel's sharpness, in units of one over the features' total variance.
    components : int or "auto", default="auto"
        The number of training rows that serve as the kernel's landmarks.
    objective, scale, confidence, random_state, n_jobs
        See `Ranker`.
    """

    gamma: float | Auto = "auto"
    components: int | Auto = "auto"


@dataclass(eq=False, repr=False, kw_only=True)
class OrdinalRanker(_PenalizedRanker, method="ordinal"):
    """One ordinal model for each label, combined by optimal assignment.

    It has the parameters of `LinearRanker`, and the ``loss`` and ``tie_break`` of `LWDRanker`.
    `LabelwiseRanker` does the same with a classifier of your choice.
    """

    loss: Loss = "l1"
    tie_break: TieBreak = "evidence"


@dataclass(eq=False, repr=False, kw_only=True)
class LogitRanker(_MonotoneRanker, method="logit"):
    """The rank-ordered logit, which on single choices is the conditional logit.

    Parameters
    ----------
    penalty : float or "auto", default="auto"
        The strength of an L2 penalty; "auto" is none, and gives the maximum of the likelihood.
    decreasing, increasing
        See `AutoRanker`.

    Attributes
    ----------
    coefficients_ : DataFrame
        Each ``feature``, ``label`` (None if shared), ``estimate`` and ``std_error``, the ends
        ``low`` and ``high`` of its 95% interval, and ``p``. A term that is not identified has NaN.
    covariance_ : ndarray or None
        Of those estimates, in their order; None past 600 of them.
    log_likelihood_ : float
    """

    penalty: float | Auto = "auto"

    @property
    def coefficients_(self) -> pd.DataFrame:
        self._check_fitted()
        columns = ["feature", "label", "estimate", "std_error", "low", "high", "p"]
        frame = pd.DataFrame(self._model.coefficients[1], columns=columns)
        names = self.labels_.tolist()
        labels = [None if at is None else names[at] for _, at, *_ in self._model.coefficients[1]]
        return frame.assign(label=pd.Series(labels, dtype=object))

    @property
    def covariance_(self) -> Floats | None:
        self._check_fitted()
        return None if (found := self._model.covariance) is None else np.array(found)

    @property
    def log_likelihood_(self) -> float:
        self._check_fitted()
        return self._model.coefficients[0]


@dataclass(eq=False, repr=False, kw_only=True)
class MixedRanker(_MonotoneRanker, method="mixed"):
    """A hierarchical logit, in which each unit has correlated tastes of its own.

    Give the units as ``groups``. ``tastes_`` has the population, and ``observed`` brings a unit's
    own results to any prediction.

    Parameters
    ----------
    decreasing, increasing
        See `AutoRanker`. They hold for every unit.
    """


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianProcessRanker(Ranker, method="gp"):
    """A Gaussian process over cases and labels, for scores with holes or labels with parts."""


@dataclass(eq=False, repr=False, kw_only=True)
class BoostRanker(_MonotoneRanker, method="boost"):
    """Boosted trees on the features of the case and of each label.

    Parameters
    ----------
    trees : int or "auto", default="auto"
        The number of trees.
    decreasing, increasing
        See `AutoRanker`.
    """

    trees: int | Auto = "auto"


@dataclass(eq=False, repr=False, kw_only=True)
class TreeRanker(Ranker, method="tree"):
    """One small tree that a person can read, with Plackett-Luce worths in each leaf.

    Parameters
    ----------
    leaves : int or "auto", default="auto"
        The most leaves; "auto" prunes by held-out fit.
    leaf_size : int or "auto", default="auto"
        The fewest rows in a leaf; "auto" is 3.

    Attributes
    ----------
    tree_ : DataFrame
        A row for each node, as ``labelrank inspect --json`` gives them.
    """

    leaves: int | Auto = "auto"
    leaf_size: int | Auto = "auto"

    @property
    def tree_(self) -> pd.DataFrame:
        self._check_fitted()
        return pd.DataFrame(self._model.tree)


class ConstantRanker(Ranker, method="constant"):
    """One ranking for every case, by mean rank: the baseline to beat. See `Ranker`."""


class ConstantScoreRanker(Ranker, method="constant-score"):
    """One ranking for every case, by mean score: the baseline for scores. See `Ranker`."""


def load(path: str | PathLike[str]) -> Ranker:
    """Open a model file, from `Ranker.save` or from the command, as the estimator of its method."""
    content = Path(path).read_bytes()
    try:
        return from_model(_native.Model(content))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
