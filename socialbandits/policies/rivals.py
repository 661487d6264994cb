"""Standard policies that learn alone."""

from dataclasses import dataclass
from math import log

from socialbandits.core.components import Probability, Shape
from socialbandits.core.randomness import beta, uniform
from socialbandits.world.policy import UNIT, Policy

_BISECTIONS = 20  # the index is found to within 1e-6


@dataclass(frozen=True)
class Thompson(Policy):
    """Plays the highest draw from each arm's Beta posterior.

    An arm's draw is from Beta(prior + wins, prior + plays − wins) (Thompson 1933). A reward
    between 0 and 1 counts as that fraction of a win.

    Attributes:
        prior: Imagined wins, and as many losses, on each arm.
    """

    kind = "thompson"
    needs_range = UNIT
    opening = False
    prior: Shape = 1.0

    def score(self, wins: float, plays: int, key: int) -> float:
        return beta(key, self.prior + wins, self.prior + (plays - wins))


def divergence(p: float, q: float) -> float:
    """Kullback and Leibler's, between coins p and q, for q inside (0, 1)."""
    heads = p * log(p / q) if p > 0 else 0.0
    return heads + ((1 - p) * log((1 - p) / (1 - q)) if p < 1 else 0.0)


@dataclass(frozen=True)
class KLUCB(Policy):
    """Plays the arm with the highest plausible mean, by Bernoulli divergence.

    That is the highest q with N · kl(m, q) ≤ ln t (Garivier and Cappé 2011, with their c = 0).
    """

    kind = "kl-ucb"
    needs_range = UNIT

    def score(self, mean: float, plays: int, log_t: float) -> float:
        low, high = mean, 1.0
        for _ in range(_BISECTIONS if mean < 1 else 0):
            middle = (low + high) / 2
            if middle < 1 and plays * divergence(mean, middle) <= log_t:
                low = middle
            else:
                high = middle
        return low


@dataclass(frozen=True)
class EpsilonGreedy(Policy):
    """Plays any arm with probability ε, and otherwise the one with the highest mean.

    See Sutton and Barto (2018), section 2.2.

    Attributes:
        epsilon: ε.
    """

    kind = "epsilon-greedy"
    epsilon: Probability = 0.1

    def prepare(self, key: int) -> float:
        return 1.0 if uniform(key) < self.epsilon else 0.0

    def score(self, mean: float, prepared: float) -> float:
        return 0.0 if prepared else mean  # exploring is a tie among all arms
