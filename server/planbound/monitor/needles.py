"""Which of some texts another holds, in time that does not grow with their number."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

_FEW = 100  # Up to here it is quicker to look for each.
_PIECE = 4


class Needles:
    def __init__(self, needles: Iterable[str]) -> None:
        self._all = frozenset(needles)
        self._unfiled: list[str] = []
        self._by_piece: defaultdict[str, list[str]] = defaultdict(list)
        for needle in sorted(self._all):
            if len(self._all) <= _FEW or len(needle) < _PIECE:
                self._unfiled.append(needle)
            else:
                self._by_piece[min(_pieces(needle), key=lambda piece: len(self._by_piece.get(piece, ())))].append(
                    needle
                )

    def held_by(self, text: str) -> list[str]:
        suspects = self._unfiled
        if self._by_piece:
            pieces = sorted(self._by_piece.keys() & _pieces(text))
            suspects = [*suspects, *(needle for piece in pieces for needle in self._by_piece[piece])]
        return list(filter(text.__contains__, suspects))

    def __bool__(self) -> bool:
        return bool(self._all)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Needles) and self._all == other._all

    def __hash__(self) -> int:
        return hash(self._all)


def _pieces(text: str) -> Iterator[str]:
    return (text[at : at + _PIECE] for at in range(len(text) - _PIECE + 1))
