"""A model's description of a feature. Pickles name this module, so the class stays here."""

from typing import NamedTuple


class Column(NamedTuple):
    """A feature. Its kind is number, boolean, date or category; only a category has levels."""

    name: str
    kind: str
    levels: list[str]
