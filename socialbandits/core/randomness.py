"""Keyed randomness: every draw is a hash of what it is for, so order never matters.

Keys are 63-bit, because Python, NumPy and numba then agree on every operation, and one
definition serves all three.
"""

from math import cos, exp, log, pi, sqrt
from typing import Any

# The multipliers of SplitMix64 (Steele, Lea and Flood 2014), cut to 63 bits.
_MASK = 2**63 - 1
_STEP = 0x9E3779B97F4A7C15 & _MASK
_FIRST = 0xBF58476D1CE4E5B9 & _MASK
_SECOND = 0x94D049BB133111EB & _MASK

# What a draw is for. These numbers are part of every seeded result.
ARMS, GRAPH, GROUPS, KNOWERS, REWARDS, POLICY, TIES, REWIRING = range(8)


def fold(key: Any, number: Any) -> Any:
    """A new key, independent of `key` and of the keys for other numbers."""
    bits = key ^ ((number * _STEP + _STEP) & _MASK)
    bits = (bits ^ (bits >> 30)) * _FIRST & _MASK
    bits = (bits ^ (bits >> 27)) * _SECOND & _MASK
    return bits ^ (bits >> 31)


fold.wraps_around = True  # type: ignore[attr-defined]  # compiled with unsigned integers


def run_key(seed: int, run: Any) -> Any:
    return fold(fold(0, seed), run)


def agent_key(run_key: Any, purpose: int, agent: Any) -> Any:
    return fold(fold(run_key, purpose), agent)


def uniform(key: Any) -> Any:
    """A draw from [0, 1)."""
    return (key >> 10) * 2.0**-53


def below(key: int, count: int) -> int:
    """One of 0 … count − 1, uniformly."""
    return int(uniform(key) * count)


def _inside_unit(key: int) -> float:
    """A draw from (0, 1), safe to take the logarithm of."""
    return ((key >> 11) + 0.5) * 2.0**-52


def gumbel(key: int) -> float:
    """A standard Gumbel draw. The highest of score + Gumbel is a softmax choice."""
    return -log(-log(_inside_unit(key)))


def normal(key: int) -> float:
    """A standard normal draw (Box and Muller 1958)."""
    return sqrt(-2.0 * log(_inside_unit(key))) * cos(2.0 * pi * uniform(fold(key, 0)))


def _log_gamma_draw(key: int, shape: float) -> float:
    """Marsaglia and Tsang (2000), as a logarithm so that tiny shapes do not underflow."""
    boost = 0.0
    if shape < 1.0:
        boost = log(_inside_unit(key)) / shape
        shape += 1.0
    d = shape - 1.0 / 3.0
    while True:
        key = fold(key, 1)
        x = normal(key)
        root = 1.0 + x / sqrt(9.0 * d)
        if root > 0.0:
            v = root * root * root
            if log(_inside_unit(fold(key, 2))) < 0.5 * x * x + d - d * v + d * log(v):
                return log(d * v) + boost


def beta(key: int, a: float, b: float) -> float:
    """A Beta(a, b) draw."""
    log_odds_against = _log_gamma_draw(fold(key, 1), b) - _log_gamma_draw(fold(key, 0), a)
    return 1.0 / (1.0 + exp(min(log_odds_against, 700.0)))
