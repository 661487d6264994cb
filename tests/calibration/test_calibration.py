"""Every kind of interval and verdict, against a known truth. The full size is a benchmark."""

import pytest

from tests.calibration import analyses, people, studies
from tests.calibration.tally import Tally


@pytest.mark.parametrize("case", [*studies.CASES, *analyses.CASES, *people.CASES])
def test_intervals_cover_and_verdicts_hold(case):
    tallies = list(case(1))
    assert tallies
    assert [each for each in tallies if not each.is_credible] == []


def test_a_rate_that_chance_would_not_give_is_not_credible():
    assert [Tally("", wrong, 30).is_credible for wrong in (0, 6, 7)] == [True, True, False]
    assert not Tally("", 0, 0).is_credible
