"""Says when a mean and its interval should not be taken at face value."""

from bisect import bisect_left
from math import ceil

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from socialbandits.analysis.intervals import margin, sd_of, share_between
from socialbandits.core.graph import Graph
from socialbandits.errors import counted
from socialbandits.world.policy import Policy
from socialbandits.world.setting import Setting

CARRIED, MISSED = "rare runs carry the mean", "rare runs could have been missed"
_FEW_LOCKED = 10
_SMALL_CIRCLE = 10  # agents; docs/results.md shows how fast lock-in falls with their number


def tail_warning(regret: np.ndarray, locked: np.ndarray, cost_of_lock_in: float) -> str:
    """`cost_of_lock_in` is the regret of a run stuck on the least bad of the bad arms."""
    runs, mean, sd = len(regret), float(regret.mean()), sd_of(regret)
    if runs > 1 and sd > 1e-9 * mean:
        worst = -(-runs // 10)
        carried = np.sort(regret)[-worst:].sum() / regret.sum()
        skewness = np.mean(((regret - mean) / sd) ** 3)
        # Cochran's rule: a normal interval needs more than 25 · skewness² runs.
        too_skewed = runs < 25 * skewness**2 and carried > 2 * worst / runs
        if too_skewed or (runs >= 10 and carried > 0.5):
            advice = "the interval may be too narrow, so add runs and " if too_skewed else ""
            return (
                f"{CARRIED}: the worst {counted(worst, 'run')} of {runs:,} hold "
                f"{carried:.0%} of all regret; {advice}report the median and lock-in beside it"
            )
    if unseen := _unseen_share(regret, int(locked.sum()), runs, cost_of_lock_in):
        return (
            f"{MISSED}: {locked.sum()} of {runs:,} locked in, so up to "
            f"{locked.mean() + unseen:.2%} may, which would add {unseen * cost_of_lock_in:.3g} "
            "to the mean; add runs"
        )
    return ""


def _unseen_share(regret: np.ndarray, locked: float, runs: int, cost: float) -> float:
    """The further share that may lock in, with so many runs like these; 0 if it is no matter."""
    unseen = share_between(locked, runs - locked)[1] - locked / runs
    matters = unseen * cost > np.fmax(margin(sd_of(regret), runs), 0.1 * regret.mean())
    return unseen if locked < _FEW_LOCKED and matters else 0.0


def runs_to_settle(regret: np.ndarray, locked: np.ndarray, cost: float) -> int:
    """How many runs like these would end the second warning, rounded up to two digits."""
    more = range(len(regret), 2**40)
    settled = bisect_left(
        more, True, key=lambda runs: not _unseen_share(regret, locked.mean() * runs, runs, cost)
    )
    runs = more.start + settled
    unit = 10 ** max(0, len(str(runs)) - 2)
    return ceil(runs / unit) * unit


def copies(policy: Policy) -> bool:
    """Lock-in is a risk of copying: it needs agents who are led by actions alone."""
    return policy.sees() == ["actions"]


def is_prone_to_lock_in(setting: Setting) -> bool:
    """Whether all learners copy without exploring, and all end up following small circles."""
    policies = zip(setting.policies, setting.group_sizes, strict=False)
    learners = [policy for policy, size in policies if size and not policy.scripted]
    if not all(copies(policy) and not policy._keeps_exploring for policy in learners):
        return False
    if setting.agents <= _SMALL_CIRCLE and (setting.rewiring or setting.network.random):
        return True
    # A circle of one watches nobody, and so explores for itself.
    return not setting.rewiring and 1 < _largest_circle(setting.network.sample) <= _SMALL_CIRCLE


def _largest_circle(graph: Graph) -> int:
    """A circle is some agents who all watch one another at a remove, and nobody else."""
    if graph.complete:
        return graph.agents
    watcher, watched = graph.arcs()
    arcs = coo_array((np.ones(len(watcher)), (watcher, watched)), (graph.agents,) * 2)
    part = connected_components(arcs, connection="strong")[1]
    looking_out = part[watcher][part[watcher] != part[watched]]
    return int(np.delete(np.bincount(part), looking_out).max())
