"""Results that can be shown as a page or as a chart."""

import os
from pathlib import Path

from . import _native


class Drawn:
    """What ``--report`` writes."""

    _drawn: tuple[str, str] | None

    def _drawing(self, index: int) -> str:
        if self._drawn is None:
            raise ValueError("there are too many labels for worths, so there is no page or chart")
        return self._drawn[index]

    def to_html(self) -> str:
        """One self-contained page."""
        return self._drawing(0)

    def to_svg(self) -> str:
        """Its main chart alone, for a slide."""
        return self._drawing(1)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, or the chart if the name ends in ``.svg``."""
        _native.write_file(path, self._drawing(Path(path).suffix.lower() == ".svg"))
