"""Target-UCB and the UCB baselines (Lupu, Durand and Precup, AAAI 2019)."""

from dataclasses import dataclass
from math import sqrt
from typing import Annotated

from annotated_types import Le

from socialbandits.core.components import Positive
from socialbandits.world.hooks import by_ratios
from socialbandits.world.policy import UNIT, Policy, bounds, powers

Exploration = Annotated[Positive, Le(1e280)]  # times ln t and a count, any more could overflow
_FITTED = bounds(c=(0.001, 10))


def estimation_optimism(c: float, log_t: float, plays: float) -> float:
    """Return C · ln t / N, whose square root is UCB's bonus."""
    return c * log_t / plays


def target_lead(plays: int, watched: float, degree: float) -> tuple[float, float]:
    """Return max(0, Ñ − N) and Ñ, both times the degree, since Ñ = watched / degree.

    From whole numbers, equal counts give a lead of exactly zero.
    """
    if degree == 0.0:
        return 1.0, 1.0  # with no target, play UCB
    lead = watched - degree * plays
    return lead if lead > 0.0 else 0.0, watched if watched > 0.0 else 1.0


def target_optimism(plays: int, watched: float, degree: float) -> float:
    """Return max(0, (Ñ − N) / Ñ): the share by which the neighbours lead in plays of an arm."""
    lead, target = target_lead(plays, watched, degree)
    return lead / target


@dataclass(frozen=True)
class TargetUCB(Policy):
    """Optimistic about an arm only as far as the neighbours have played it more.

    Plays the highest m + sqrt(C · ln t / N) · sqrt(max(0, (Ñ − N) / Ñ)), where m and N are
    the agent's own mean and count, and Ñ is the mean of its neighbours' counts.

    Attributes:
        c: The weight of exploration, C. The theory needs C > 3/2.

    Examples:
        >>> import socialbandits as sb
        >>> sb.TargetUCB().score(mean=0.5, plays=4, watched=8, degree=1, log_t=1.0)
        1.0
        >>> sb.TargetUCB().score(mean=0.5, plays=4, watched=4, degree=1, log_t=1.0)
        0.5
    """

    kind = "target-ucb"
    assumes_range = UNIT
    fit_bounds = _FITTED
    reward_powers = powers(c=2)
    c: Exploration = 2.0

    @by_ratios
    def score(self, mean: float, plays: int, watched: float, degree: float, log_t: float) -> float:
        """Return the arm's mean, plus a bonus as far as the neighbours have played it more."""
        lead, target = target_lead(plays, watched, degree)
        # The two optimisms multiply. They share a root and a division, the slowest steps of all.
        return mean + sqrt(self.c * log_t * lead / (plays * target))

    def notices(self) -> list[str]:
        """Return a warning if C is too small for the theory."""
        if self.c <= 1.5:
            return [f"the theory needs C > 3/2 and does not cover C = {self.c:g}"]
        return []


@dataclass(frozen=True)
class UCB(Policy):
    """Learns alone: plays the highest m + sqrt(C · ln t / N).

    Attributes:
        c: The weight of exploration, C.

    Examples:
        >>> import socialbandits as sb
        >>> sb.UCB(c=2).score(mean=0.5, plays=8, log_t=1.0)
        1.0
    """

    kind = "ucb"
    assumes_range = UNIT
    fit_bounds = _FITTED
    reward_powers = powers(c=2)
    c: Exploration = 2.0

    def score(self, mean: float, plays: int, log_t: float) -> float:
        """Return the arm's upper confidence bound."""
        return mean + sqrt(estimation_optimism(self.c, log_t, plays))


@dataclass(frozen=True)
class PooledUCB(Policy):
    """UCB on the counts and rewards of itself and its neighbours together.

    Attributes:
        c: The weight of exploration, C.
    """

    kind = "pooled-ucb"
    assumes_range = UNIT
    fit_bounds = _FITTED
    reward_powers = powers(c=2)
    c: Exploration = 2.0

    def score(
        self, wins: float, plays: int, watched_wins: float, watched: float, log_t: float
    ) -> float:
        """Return the arm's upper confidence bound, from its own and its neighbours' plays."""
        pooled = plays + watched
        return (wins + watched_wins) / pooled + sqrt(estimation_optimism(self.c, log_t, pooled))
