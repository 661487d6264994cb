"""A social policy that learns from its own rewards how far to trust its target."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

from socialbandits.core.beta_draws import beta
from socialbandits.core.drafts import drafted
from socialbandits.core.randomness import fold, uniform
from socialbandits.policies.ucb import target_optimism
from socialbandits.world.hooks import by_ratios
from socialbandits.world.policy import UNIT, Policy


@dataclass(frozen=True)
class GuardedTargetUCB(Policy):
    """Follows its target only as far as its own rewards bear the target out.

    Trust falls from 1 as the target's plays go to arms that the agent has found worse than
    its own favourite. An arm's index is its mean, raised in proportion to trust if the target
    favours it. Now and then, and always once trust is gone, a Thompson draw may raise it
    further, so that no arm is given up for good.
    """

    kind = "guarded-target-ucb"
    opening = False
    needs_range = UNIT
    _keeps_exploring = True

    # One set for every case. benchmarks/guard_tuning.py searches for them.
    prior = 0.3  # imagined wins, and as many losses, on each arm
    doubt = 4.0  # the squared standard errors of shortfall at which trust is a half
    vouch = 1.1  # imagined wins from neighbours who are on the arm now
    follow = 0.7  # the weight of target optimism
    damp = 0.15  # how fast its logarithm shrinks with plays
    lean = 1.5  # the head start of the target's favourite, in standard errors
    cover = 2.0  # the neighbours cover an arm if they have played it 1/cover as often
    crowd = 6.0  # how much exploring each neighbour takes over
    fade = 800.0  # and how much more, for an arm that the agent already plays often

    @by_ratios
    def prepare(
        self, wins: Sequence[float], plays: Sequence[int], watched: Sequence[float], arms: int
    ) -> float:
        """Return the agent's trust in its neighbours, from 0 to 1."""
        favourite, most, seen = 0, 0, 0.0
        for arm in range(arms):
            seen += watched[arm]
            if plays[arm] > most:
                favourite, most = arm, plays[arm]
        if seen == 0:
            return 0.0
        best, best_variance = _belief(wins[favourite], most)
        shortfall = 0.0
        for arm in range(arms):
            mean, variance = _belief(wins[arm], plays[arm])
            gap = max(0.0, best - mean)
            shortfall += watched[arm] * gap * gap / (best_variance + variance)
        excess = shortfall / (seen * self.doubt)
        return 1 / (1 + excess * excess)

    @drafted
    @by_ratios
    def score(
        self,
        prepared: float,
        wins: float,
        plays: int,
        watched: float,
        watched_last: int,
        degree: float,
        total_weight: float,
        neighbours: int,
        t: int,
        key: int,
    ) -> float:
        """Return the arm's estimated mean, raised by trusted neighbours' plays or by a Thompson
        draw.
        """
        trust, everyone = prepared, degree if degree > 0 else 1.0
        in_sight = total_weight if total_weight > 0 else 1.0
        vouched = wins + trust * self.vouch * sqrt(neighbours) * watched_last / in_sight
        losses = plays - wins
        p = (vouched + self.prior) / (vouched + losses + 2 * self.prior)
        following = trust * self.follow * target_optimism(plays, watched, degree)
        optimism = sqrt(following * log(1 + t / (1 + self.damp * plays)))
        head_start = trust * self.lean * watched / (everyone * max(1, t - 1))
        index = p + (optimism + head_start) * sqrt(p * (1 - p) / (plays + 1.0))
        # Exploring is left to the neighbours only as far as they have tried this arm themselves.
        covered = min(1.0, self.cover * (watched / everyone + 1) / (plays + 1.0))
        left_to_others = (
            trust * neighbours * covered * covered * (self.crowd + self.fade * (plays + 1.0) / t)
        )
        if uniform(key) * (1 + left_to_others) < 1:
            return max(index, _thompson_draw(fold(key, 0), vouched, losses))
        return index


@drafted(seldom=True)
def _thompson_draw(key: int, wins: float, losses: float) -> float:
    """Return a draw from an arm's Beta posterior, with a uniform prior."""
    return beta(key, wins + 1, losses + 1)


def _belief(wins: float, plays: int) -> tuple[float, float]:
    """Return an arm's mean by Laplace's rule, and the variance of that estimate."""
    mean = (wins + 1) / (plays + 2.0)
    return mean, mean * (1 - mean) / (plays + 1.0)
