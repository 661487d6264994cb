"""KL-UCB's index. Bisection defines it, and Newton's method drafts it."""

from math import exp, log, sqrt

from socialbandits.core.drafts import Unsure, drafted

_BISECTIONS = 20  # the index is found to within 1e-6
_STEPS = 2.0**_BISECTIONS  # between the mean and 1; bisection ends on one of them
_IN_LAST_STEP = log(2 * _STEPS)


def divergence(p: float, q: float) -> float:
    """Kullback and Leibler's, between coins p and q, for q inside (0, 1)."""
    heads = p * log(p / q) if p > 0 else 0.0
    return heads + ((1 - p) * log((1 - p) / (1 - q)) if p < 1 else 0.0)


def _nearer(z: float, mean: float, allowed: float) -> float:
    """A step of Newton's method for z = ln((1 − mean) / (1 − q)), in which kl is convex."""
    q = 1 - (1 - mean) * exp(-z)
    return min(z - (divergence(mean, q) - allowed) * q / (q - mean), _IN_LAST_STEP)


def _by_newton(mean: float, plays: int, log_t: float) -> float:
    """Where bisection would end, unless rounding could decide that."""
    if mean == 1:
        return 1.0
    allowed = log_t / plays
    linear = allowed / (1 - mean)
    z = min(linear + sqrt(2 * mean * linear), _IN_LAST_STEP)
    z = _nearer(_nearer(_nearer(z, mean, allowed), mean, allowed), mean, allowed)
    last = _nearer(z, mean, allowed)
    steps = (1 - exp(-last)) * _STEPS
    whole, step = int(steps), (1 - mean) / _STEPS
    has_settled = (last - z) * (last - z) < 1e-10 * z
    if not (has_settled and 0.001 < steps - whole < 0.999 and steps * step > 1e-5 and mean >= 0):
        raise Unsure
    return mean + whole * step


@drafted(by=_by_newton)
def highest_plausible(mean: float, plays: int, log_t: float) -> float:
    """The highest q with plays · kl(mean, q) ≤ ln t."""
    low, high = mean, 1.0
    for _ in range(_BISECTIONS if mean < 1 else 0):
        middle = (low + high) / 2
        if middle < 1 and plays * divergence(mean, middle) <= log_t:
            low = middle
        else:
            high = middle
    return low
