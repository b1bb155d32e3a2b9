import random

import pytest

from planbound.monitor.needles import Needles


@pytest.mark.parametrize("count", [0, 5, 500])
def test_exactly_the_needles_that_a_text_holds_are_found(count):
    chance = random.Random(count)

    def text(longest):
        return "".join(chance.choices("abc.", k=chance.randint(0, longest)))

    listed = {text(8) for _ in range(count)}
    needles = Needles(listed)
    for haystack in (text(40) for _ in range(200)):
        assert sorted(needles.held_by(haystack)) == sorted(each for each in listed if each in haystack)
