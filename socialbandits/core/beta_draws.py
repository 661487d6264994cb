"""Beta draws, from two gamma draws by the method of Marsaglia and Tsang (2000)."""

from math import exp, inf, log, sqrt

from socialbandits.core.drafts import Unsure, drafted
from socialbandits.core.randomness import fold, inside_unit, normal

_ROUNDING = 1e-10  # times d, it is far more than rounding can move an attempt's test


@drafted
def _attempt(key: int, d: float) -> tuple[float, float, float, bool]:
    """A normal draw x, the cube root of v, a uniform draw u, and whether they clearly pass.

    With root = 1 + y, the test comes to ln u < 3d · (ln(1 + y) − y + y²/2 − y³/3). The left side is
    at most u − 1, and the right at least −3d · y⁴ / (4 min(1, root)), so most need no logarithm.
    """
    x, u = normal(key), inside_unit(fold(key, 2))
    y = x / sqrt(9.0 * d)
    root = 1.0 + y
    return x, root, u, (1.0 - u) * min(1.0, root) > d * (0.75 * (y * y) * (y * y) + _ROUNDING)


@drafted
def _room(x: float, root: float, u: float, d: float) -> float:
    """The whole test: an attempt passes if this is above 0."""
    v = root * root * root
    return 0.5 * x * x + d - d * v + d * log(v) - log(u) if root > 0.0 else -inf


@drafted
def _boosted(key: int, shape: float) -> tuple[float, float]:
    """d, and the logarithm of a factor. A shape under 1 is drawn as one more, and scaled down."""
    if shape < 1.0:
        return shape + 1.0 - 1.0 / 3.0, log(inside_unit(key)) / shape
    return shape - 1.0 / 3.0, 0.0


def _log_gamma(key: int, shape: float) -> float:
    """A logarithm, so that tiny shapes do not underflow."""
    d, boost = _boosted(key, shape)
    while True:
        key = fold(key, 1)
        x, root, u, is_clear = _attempt(key, d)
        if is_clear or _room(x, root, u, d) > 0.0:
            return log(d * (root * root * root)) + boost


@drafted
def _draft_gamma(key: int, shape: float) -> float:
    d = shape - 1.0 / 3.0
    _, root, _, is_clear = _attempt(fold(key, 1), d)
    return d * root * root * root if is_clear and shape >= 1.0 else _two_attempts(key, shape)


@drafted(seldom=True)
def _two_attempts(key: int, shape: float) -> float:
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
    wins = _draft_gamma(fold(key, 0), a)
    return wins / (wins + _draft_gamma(fold(key, 1), b))


@drafted(by=_draft_beta)
def beta(key: int, a: float, b: float) -> float:
    """A Beta(a, b) draw."""
    log_odds_against = _log_gamma(fold(key, 1), b) - _log_gamma(fold(key, 0), a)
    return 1.0 / (1.0 + exp(min(log_odds_against, 700.0)))
