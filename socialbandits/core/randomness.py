"""Keyed randomness: every draw is a hash of what it is for, so order never matters.

Keys are 63-bit, because Python, NumPy and numba then agree on every operation, and one
definition serves all three.
"""

from math import cos, exp, floor, log, log1p, pi, sqrt
from typing import Any

from socialbandits.core.drafts import drafted

# The multipliers of SplitMix64 (Steele, Lea and Flood 2014), cut to 63 bits.
_MASK = 2**63 - 1
_STEP = 0x9E3779B97F4A7C15 & _MASK
_FIRST = 0xBF58476D1CE4E5B9 & _MASK
_SECOND = 0x94D049BB133111EB & _MASK

# What a draw is for. These numbers are part of every seeded result.
ARMS, GRAPH, GROUPS, KNOWERS, REWARDS, POLICY, TIES, REWIRING = range(8)
TRAITS, MEANS, OBSERVATION, WORLDS, DEALS, FITTING, OPENING = range(8, 15)
TASTES, TURNOVER, ACTIVITY, WINDOWS = range(15, 19)


def fold(key: Any, number: Any) -> Any:
    """Return a new random key, independent of `key` and of the keys for other numbers.

    A key always gives the same draw, so a hook that draws twice needs a second key.

    Args:
        key: A hook's input `key`, or another key from `fold`.
        number: Any whole number, which tells this key from its siblings.

    Returns:
        A whole number of 63 bits.

    Examples:
        >>> import socialbandits as sb
        >>> sb.uniform(sb.fold(7, 0)) == sb.uniform(sb.fold(7, 1))
        False
    """
    bits = key ^ ((number * _STEP + _STEP) & _MASK)
    bits = (bits ^ (bits >> 30)) * _FIRST & _MASK
    bits = (bits ^ (bits >> 27)) * _SECOND & _MASK
    return bits ^ (bits >> 31)


fold.wraps_around = True  # type: ignore[attr-defined]  # compiled with unsigned integers


def run_key(seed: int, run: Any) -> Any:
    """Return the random key of one run, or of an array of runs, of a study with this seed."""
    return fold(fold(0, seed), run)


def world_key(run_key: int, world: int) -> int:
    """Return the key for all of a parallel world's draws after the start. World 0 is the run."""
    return fold(fold(run_key, WORLDS), world) if world else run_key


def agent_key(run_key: Any, purpose: int, agent: Any) -> Any:
    """Return an agent's key for one purpose, such as `REWARDS`, in a run."""
    return fold(fold(run_key, purpose), agent)


def uniform(key: Any) -> Any:
    """Return a draw from the uniform distribution on [0, 1).

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.

    Returns:
        A number from 0 up to, but not including, 1.

    Examples:
        >>> import socialbandits as sb
        >>> class Restless(sb.Policy):
        ...     def score(self, mean, key):
        ...         return mean + 0.1 * sb.uniform(key)
    """
    return (key >> 10) * 2.0**-53


def below(key: int, count: int) -> int:
    """Return a whole number drawn uniformly from those below `count`.

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.
        count: How many numbers to draw among.

    Returns:
        One of 0 … count − 1.
    """
    return int(uniform(key) * count)


def inside_unit(key: Any) -> Any:
    """Return a uniform draw from (0, 1), which is safe to take the logarithm of."""
    return ((key >> 11) + 0.5) * 2.0**-52


@drafted
def gumbel(key: int) -> float:
    """Return a standard Gumbel draw. The arm with the highest score + Gumbel is a softmax choice.

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.

    Returns:
        A number of either sign, with a mean of about 0.577.
    """
    return -log(-log(inside_unit(key)))


@drafted
def normal(key: int) -> float:
    """Return a standard normal draw (Box and Muller 1958).

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.

    Returns:
        A number with mean 0 and standard deviation 1.
    """
    return sqrt(-2.0 * log(inside_unit(key))) * cos(2.0 * pi * uniform(fold(key, 0)))


def binomial(key: int, trials: int, chance: float) -> int:
    """Return a draw of the successes in so many tosses. Its cost does not grow with their number.

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.
        trials: The number of tosses.
        chance: The chance that one succeeds.

    Returns:
        A whole number from 0 to `trials`.
    """
    rarer = min(chance, 1.0 - chance)
    count = _by_search(key, trials, rarer) if trials * rarer < 10 else _by_btrs(key, trials, rarer)
    return count if chance <= 0.5 else trials - count


def _by_search(key: int, n: int, p: float) -> int:
    """Return a binomial draw, by walking up the distribution function past a uniform draw."""
    left, mass, k = uniform(key), exp(n * log1p(-p)), 0
    while left >= mass > 0.0 and k < n:
        left -= mass
        k += 1
        mass *= p / (1.0 - p) * (n - k + 1) / k
    return k


def _by_btrs(key: int, n: int, p: float) -> int:
    """Return a binomial draw by transformed rejection (Hörmann 1993).

    It needs p ≤ 1/2 and n · p ≥ 10.
    """
    spread = sqrt(n * p * (1.0 - p))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        u, v = inside_unit(key) - 0.5, inside_unit(fold(key, 0))
        from_edge = 0.5 - abs(u)
        k = floor((2.0 * a / from_edge + b) * u + n * p + 0.5)
        if from_edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return k
        if 0 <= k <= n:
            mode = floor((n + 1) * p)
            height = v * (2.83 + 5.1 / b) * spread / (a / (from_edge * from_edge) + b)
            ways = _log_factorial(mode) - _log_factorial(k)
            ways += _log_factorial(n - mode) - _log_factorial(n - k)
            if log(height) <= ways + (k - mode) * log(p / (1.0 - p)):
                return k
        key = fold(key, 1)


def _log_factorial(k: int) -> float:
    """Return ln k! by Stirling's series, since Python's `lgamma` and numba's round differently."""
    x, skipped = k + 1.0, 1.0
    while x < 10.0:
        skipped *= x
        x += 1.0
    series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x
    small = log(skipped) if k < 9 else 0.0
    return (x - 0.5) * log(x) - x + 0.5 * log(2.0 * pi) + series - small
