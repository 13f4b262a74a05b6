"""Notices as warnings."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


def warn_of(notices: Iterable[str]) -> None:
    """The warnings point at the line that called into the package."""
    for notice in notices:
        warnings.warn(notice, stacklevel=_depth(sys._getframe()))


def _depth(frame: FrameType) -> int:
    depth = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, depth = frame.f_back, depth + 1
    return depth
