"""The readers' errors and notices, which name the command's flags, in terms of keywords."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from . import _notices

# Quoted text is the user's own. It is matched first, so that it stays as it is.
_FLAG = re.compile(
    r'"(?:[^"\\]|\\.)*"'
    r"|(?<![^\s(])--(?P<flag>[a-z][a-z-]*)(?: (?P<value>last|unknown|point|comma)\b)?"
)


@contextmanager
def errors_with_keywords() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(_with_keywords(str(error))) from None


def warn_of(notices: Iterable[str]) -> None:
    _notices.warn_of(map(_with_keywords, notices))


def _with_keywords(message: str) -> str:
    return _FLAG.sub(_keyword, message)


def _keyword(match: re.Match[str]) -> str:
    if match["flag"] is None:
        return match[0]
    name = match["flag"].replace("-", "_")
    return f'{name}="{match["value"]}"' if match["value"] else f"`{name}`"
