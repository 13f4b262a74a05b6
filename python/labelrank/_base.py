"""What every estimator derives from its predicted ranks."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ._frames import to_frame
from ._ids import check_pairing
from ._notices import warn_of
from ._params import check_count
from ._typing import Array, ColumnLike, Integers, TableLike, TargetsLike
from .metrics import kendall_tau


class BaseRanker(BaseEstimator, ABC):
    labels_: Array
    n_features_in_: int
    feature_names_in_: Array

    @abstractmethod
    def predict(self, X: TableLike) -> Integers:
        """For each row, the rank of each label, in the order of ``labels_``; 1 is best."""

    def predict_top(self, X: TableLike, top: int = 1) -> Array:
        """For each row, its ``top`` leading labels, best first."""
        top = check_count("top", top)
        return self._leading(self._ranks(X), top)

    def _leading(self, ranks: Integers, top: int) -> Array:
        orders = np.argsort(ranks, axis=1)
        if top > (count := len(self.labels_)):
            warn_of([f"top {top} is more than the {count} labels, so it picks them all"])
        return self.labels_[orders[:, :top]]

    def predict_frame(self, X: TableLike) -> pd.DataFrame:
        """The ranks as a pandas frame, with a column for each label and the index of ``X``."""
        X = to_frame(X)
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(self._ranks(X), index=index, columns=self.labels_.tolist())

    def score(self, X: TableLike, y: TargetsLike, sample_weight: ColumnLike | None = None) -> float:
        """The mean Kendall tau over the pairs that each row of ``y`` observes."""
        check_pairing("X", X, y=y, sample_weight=sample_weight)
        return kendall_tau(y, self._ranks(X), labels=self.labels_, sample_weight=sample_weight)

    @property
    def _has_names(self) -> bool:
        return hasattr(self, "feature_names_in_")

    def _ranks(self, X: TableLike) -> Integers:
        """The ranks in memory, even where `predict` is lazy."""
        return np.asarray(self.predict(X))

    def _set_fitted(self, labels: Array, n_features: int, feature_names: Array | None) -> None:
        self.labels_, self.n_features_in_ = labels, n_features
        if feature_names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = feature_names

    def _check_fitted(self) -> None:
        # `check_is_fitted` would take longer than a one-row prediction.
        if not hasattr(self, "labels_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags
