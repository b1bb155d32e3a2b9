"""Lining up two sequences, by Myers's shortest edit script with a bound on the work."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

# Up to this many edits the answer is the best one. Past it, the search commits to its furthest path and goes on in
# short steps, so that time stays in proportion to length.
_EXACT_EDITS = 1000
_STEP_EDITS = 24


def common_pairs(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of equal members, rising on both sides."""
    codes = {member: code for code, member in enumerate(set(left).intersection(right))}
    # What only one side has can never pair, so the search need not see it.
    left_kept = [index for index, member in enumerate(left) if member in codes]
    right_kept = [index for index, member in enumerate(right) if member in codes]
    a, b = [codes[left[index]] for index in left_kept], [codes[right[index]] for index in right_kept]
    tail = []
    while a and b and a[-1] == b[-1]:
        a.pop()
        b.pop()
        tail.append((len(a), len(b)))
    pairs: list[tuple[int, int]] = []
    x = y = 0
    edits = _EXACT_EDITS
    while x < len(a) and y < len(b):
        x, y = _advance(a, b, x, y, edits, pairs)
        edits = _STEP_EDITS
    return [(left_kept[x], right_kept[y]) for x, y in (*pairs, *reversed(tail))]


# Where a path ends, where its last run of equal members starts in `a`, and the path before that.
_Path = tuple[int, int, int, "_Path | None"]


def _advance(a: list[int], b: list[int], x: int, y: int, edits: int, pairs: list[tuple[int, int]]) -> tuple[int, int]:
    width, height = len(a), len(b)

    def slide(x: int, y: int, before: _Path | None) -> _Path:
        start = x
        while x < width and y < height and a[x] == b[y]:
            x += 1
            y += 1
        return x, y, start, before

    paths = [slide(x, y, None)]  # The furthest on each diagonal. One may leave the grid, and then only loses.
    for _ in range(edits):
        if any(path[0] >= width and path[1] >= height for path in paths):
            break
        grown = [slide(paths[0][0], paths[0][1] + 1, paths[0])]
        for lower, upper in pairwise(paths):
            if lower[0] < upper[0]:
                grown.append(slide(upper[0], upper[1] + 1, upper))
            else:
                grown.append(slide(lower[0] + 1, lower[1], lower))
        grown.append(slide(paths[-1][0] + 1, paths[-1][1], paths[-1]))
        paths = grown
    best = max(paths, key=lambda path: min(path[0], width) + min(path[1], height))
    found: list[tuple[int, int]] = []
    path: _Path | None = best
    while path:
        end, other_end, start, path = path
        found += ((index, index + other_end - end) for index in range(end - 1, start - 1, -1))
    pairs += reversed(found)
    return best[0], best[1]
