"""Following lines through an edit."""

from collections import defaultdict, deque

from planbound.algebra.revision import shared_ends
from planbound.syntax.document import Document


def lines_kept(old: Document, new: Document) -> dict[int, int]:
    """Where each line of `old` that was not edited stands in `new`."""
    before, after = ([line.text for line in each.lines] for each in (old, new))
    head, tail = shared_ends(before, after)
    moved = {number: number for number in range(head)}
    moved |= {len(before) - back: len(after) - back for back in range(1, tail + 1)}
    places: dict[str, deque[int]] = defaultdict(deque)
    for number in range(head, len(after) - tail):
        places[after[number]].append(number)
    for number in range(head, len(before) - tail):
        if places[before[number]]:
            moved[number] = places[before[number]].popleft()
    return moved
