"""Beta draws, from two gamma draws by the method of Marsaglia and Tsang (2000)."""

from math import exp, inf, log, sqrt

from socialbandits.core.drafts import Unsure, drafted
from socialbandits.core.randomness import fold, inside_unit, normal

_ROUNDING = 1e-10  # times d, it is far more than rounding can move an attempt's test


@drafted
def _attempt(key: int, d: float) -> tuple[float, float, float, bool]:
    """Return one try at a gamma draw: normal x, v's cube root, uniform u, and if it surely passes.

    With root = 1 + y, the test comes to ln u < 3d · (ln(1 + y) − y + y²/2 − y³/3). The left side is
    at most u − 1, and the right at least −3d · y⁴ / (4 min(1, root)), so most need no logarithm.
    """
    x, u = normal(key), inside_unit(fold(key, 2))
    y = x / sqrt(9.0 * d)
    root = 1.0 + y
    return x, root, u, (1.0 - u) * min(1.0, root) > d * (0.75 * (y * y) * (y * y) + _ROUNDING)


@drafted
def _room(x: float, root: float, u: float, d: float) -> float:
    """Return the margin by which an attempt passes the whole test; it passes if this is above 0."""
    v = root * root * root
    return 0.5 * x * x + d - d * v + d * log(v) - log(u) if root > 0.0 else -inf


@drafted
def _boosted(key: int, shape: float) -> tuple[float, float]:
    """Return the method's d, and the logarithm of a factor by which to scale the draw.

    A shape under 1 is drawn as one more, and scaled down.
    """
    if shape < 1.0:
        return shape + 1.0 - 1.0 / 3.0, log(inside_unit(key)) / shape
    return shape - 1.0 / 3.0, 0.0


def _log_gamma(key: int, shape: float) -> float:
    """Return the logarithm of a gamma draw, so that tiny shapes do not underflow."""
    d, boost = _boosted(key, shape)
    while True:
        key = fold(key, 1)
        x, root, u, is_clear = _attempt(key, d)
        if is_clear or _room(x, root, u, d) > 0.0:
            return log(d * (root * root * root)) + boost


@drafted
def _draft_gamma(key: int, shape: float) -> float:
    """Return a gamma draw without a loop, or raise `Unsure`."""
    d = shape - 1.0 / 3.0
    _, root, _, is_clear = _attempt(fold(key, 1), d)
    return d * root * root * root if is_clear and shape >= 1.0 else _two_attempts(key, shape)


@drafted(seldom=True)
def _two_attempts(key: int, shape: float) -> float:
    """Return a gamma draw if one of its first two attempts surely passes, or raise `Unsure`."""
    d, boost = _boosted(key, shape)
    x, root, u, _ = _attempt(fold(key, 1), d)
    room = _room(x, root, u, d)
    is_sure = abs(room) > d * _ROUNDING and abs(root) > 0.05 and boost > -50.0
    if room < 0.0 and is_sure:
        _, root, _, is_sure = _attempt(fold(fold(key, 1), 1), d)
    if not (is_sure and shape > 0.0):
        raise Unsure
    return d * root * root * root * exp(boost)


def _draft_beta(key: int, a: float, b: float) -> float:
    """Return `beta`'s draw to 12 digits without a loop, or raise `Unsure`."""
    wins = _draft_gamma(fold(key, 0), a)
    return wins / (wins + _draft_gamma(fold(key, 1), b))


@drafted(by=_draft_beta)
def beta(key: int, a: float, b: float) -> float:
    """Return a draw from the Beta(a, b) distribution.

    Args:
        key: A hook's input `key`, or a key from `fold`. The same key gives the same draw.
        a: The first shape, above 0: in a posterior, the wins plus a prior.
        b: The second shape, above 0.

    Returns:
        A number from 0 to 1.

    Examples:
        >>> import socialbandits as sb
        >>> 0.8 < sb.beta(sb.fold(0, 1), 900, 100) < 1
        True
    """
    log_odds_against = _log_gamma(fold(key, 1), b) - _log_gamma(fold(key, 0), a)
    return 1.0 / (1.0 + exp(min(log_odds_against, 700.0)))
