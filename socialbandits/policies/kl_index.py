"""KL-UCB's index. Bisection defines it, and Halley's method drafts it."""

from math import exp, log, sqrt

from socialbandits.core.drafts import Unsure, drafted

_BISECTIONS = 20  # the index is found to within 1e-6
_STEPS = 2.0**_BISECTIONS  # between the mean and 1; bisection ends on one of them
_IN_LAST_STEP = log(2 * _STEPS)


@drafted
def _heads(p: float, q: float) -> float:
    """Return p · ln(p / q), one term of the divergence, which is 0 where p is."""
    return p * log(p / q) if p > 0 else 0.0


def divergence(p: float, q: float) -> float:
    """Return the Kullback–Leibler divergence between coins p and q, for q inside (0, 1)."""
    return _heads(p, q) + _heads(1 - p, 1 - q)


@drafted
def _nearer(z: float, mean: float, allowed: float) -> float:
    """Return z after one step of Halley's method towards kl(mean, q) = `allowed`.

    Here z = ln((1 − mean) / (1 − q)), in which kl is convex.
    """
    miss = (1 - mean) * exp(-z)
    q, lead = 1 - miss, 1 - miss - mean
    excess = _heads(mean, q) + (1 - mean) * z - allowed
    return min(z - 2 * excess * q * lead / (2 * lead * lead - excess * mean * miss), _IN_LAST_STEP)


def _by_halley(mean: float, plays: int, log_t: float) -> float:
    """Return the index that bisection would find, or raise `Unsure` if rounding could decide it."""
    if mean == 1:
        return 1.0
    allowed = log_t / plays
    third = allowed / (3 * (1 - mean))
    # This has z's limits for little and for much that is allowed, and is near it in between.
    start = third * (2 - mean) + sqrt(third * (6 * mean + third * (1 + mean) * (1 + mean)))
    z = _nearer(min(start, _IN_LAST_STEP), mean, allowed)
    last = _nearer(z, mean, allowed)
    steps, moved = (1 - exp(-last)) * _STEPS, abs(last - z)
    whole, step = int(steps), (1 - mean) / _STEPS
    has_converged = moved * moved * moved < 2e-11 * z * z  # each step cubes the error
    if not (has_converged and 0.001 < steps - whole < 0.999 and steps * step > 1e-5 and mean >= 0):
        raise Unsure
    return mean + whole * step


@drafted(by=_by_halley)
def highest_plausible(mean: float, plays: int, log_t: float) -> float:
    """Return the highest q with plays · kl(mean, q) ≤ ln t, by bisection."""
    if not mean < 1:
        return mean
    low, high = mean, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if middle < 1 and plays * divergence(mean, middle) <= log_t:
            low = middle
        else:
            high = middle
    return low
