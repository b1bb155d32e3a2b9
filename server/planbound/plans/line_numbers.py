"""Where a block's grants and restrictions stand."""

from collections.abc import Iterator, Mapping
from functools import cached_property

_MOST_SEARCHES = 8  # An edit asks for a line or two, and a table of all costs as much as this many searches.


class LineNumbers(Mapping[str, int]):
    """The first line, from 0, with each grant or restriction, by its text."""

    def __init__(self, grants: list[str], grant_lines: list[int], restrictions: Mapping[str, int]) -> None:
        self._grants = grants
        self._grant_lines = grant_lines
        self._restrictions = restrictions
        self._searches = 0

    def __getitem__(self, text: str) -> int:
        if text in self._restrictions:
            return self._restrictions[text]
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return self._table[text]
        try:
            return self._grant_lines[self._grants.index(text)]
        except ValueError:
            raise KeyError(text) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    @cached_property
    def _table(self) -> dict[str, int]:
        return {**self._restrictions, **dict(zip(reversed(self._grants), reversed(self._grant_lines), strict=True))}
