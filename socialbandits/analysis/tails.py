"""Says when a mean and its interval should not be taken at face value."""

import numpy as np

from socialbandits.analysis.intervals import margin, sd_of, share_of
from socialbandits.errors import counted

_FEW_LOCKED = 10


def tail_warning(regret: np.ndarray, locked: np.ndarray, cost_of_lock_in: float) -> str:
    """`cost_of_lock_in` is the regret of a run stuck on the least bad of the bad arms."""
    runs, mean, sd = len(regret), float(regret.mean()), sd_of(regret)
    if runs > 1 and sd > 1e-9 * mean:
        worst = -(-runs // 10)
        carried = np.sort(regret)[-worst:].sum() / regret.sum()
        skewness = np.mean((regret - mean) ** 3) / sd**3
        # Cochran's rule: a normal interval needs more than 25 · skewness² runs.
        too_skewed = runs < 25 * skewness**2 and carried > 2 * worst / runs
        if too_skewed or (runs >= 10 and carried > 0.5):
            advice = "the interval may be too narrow, so add runs and " if too_skewed else ""
            return (
                f"rare runs carry the mean: the worst {counted(worst, 'run')} of {runs:,} hold "
                f"{carried:.0%} of all regret; {advice}report the median and lock-in beside it"
            )
    share = share_of(locked)
    unseen = (share.high - share.value) * cost_of_lock_in
    if locked.sum() < _FEW_LOCKED and unseen > np.fmax(margin(sd, runs), 0.1 * mean):
        return (
            f"rare runs could have been missed: {locked.sum()} of {runs:,} locked in, so up to "
            f"{share.high:.2%} may, which would add {unseen:.3g} to the mean; add runs"
        )
    return ""
