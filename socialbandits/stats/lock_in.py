"""Finds the agents who could lock in on a wrong arm, however rarely, so intervals allow for it."""

from math import log

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import rel_entr

from socialbandits.core.introspection import is_ours
from socialbandits.policies.baselines import EpsilonGreedy
from socialbandits.policies.scripted import AlphaOptimal, Replay, Stubborn
from socialbandits.policies.ucb import UCB, PooledUCB, TargetUCB
from socialbandits.scenario.study import Condition
from socialbandits.world.hooks import hook_methods
from socialbandits.world.policy import UNIT, Policy
from socialbandits.world.setting import Setting

SAFE = -1
# docs/findings/calibration.md shows how fast lock-in falls with the number of agents.
_SMALL_CIRCLE = 10
_SELDOM = 0.01  # a chance in each round that is too low to count on


def at_risk(condition: Condition, membership: np.ndarray) -> np.ndarray:
    """Return, for each agent, a number shared by all who could lock in with it, or else `SAFE`.

    Lock-in starts in a circle: a few learners who all watch one another at a remove, and nobody
    who would show them the best arm. It can spread to all who are connected to them.
    """
    setting, graph, policies = condition.setting, condition.graph, condition.setting.policies
    is_learner = ~np.array([policy.scripted for policy in policies])[membership]
    watches = np.array(["actions" in policy.sees() for policy in policies])[membership]
    is_alone = ~watches | (graph.degrees() == 0) & (not setting.arcs_move_every)
    finds_best = np.where(
        is_alone,
        np.array([_finds_best_alone(policy, setting) for policy in policies])[membership],
        np.array([_finds_best_in_company(policy, setting) for policy in policies])[membership],
    )
    is_exposed, largest = is_learner & ~finds_best, _largest_circle(setting)
    if not is_exposed.any() or largest < 1:
        return np.full(setting.agents, SAFE)
    # Only one who stays, and has the same best arm, can be counted on to show it.
    shows_best = finds_best & (
        not setting.has("changes_players") and not setting.has("gives_own_means")
    )
    given = [(group.first_round, group.leaves or np.inf) for group in setting.groups]
    stays = np.array(given + [(1, np.inf)] * (len(policies) - len(given)))
    # [group, group]: whether the second is there for all of the first one's stay.
    outlasts = (stays[:, 0] <= stays[:, :1]) & (stays[:, 1] >= stays[:, 1:])
    is_anyone_watched = setting.network.random and setting.agents <= largest
    if graph.complete or setting.arcs_move_every or is_anyone_watched:
        copiers = np.bincount(membership[is_exposed & ~is_alone], minlength=len(stays))
        fewest = (outlasts @ copiers)[copiers > 0].min(initial=copiers.sum())
        is_circle = fewest <= largest and not shows_best.any()
        parts = np.where(is_alone, 1 + np.arange(setting.agents), 0 if is_circle else SAFE)
        return np.where(is_exposed, parts, SAFE)
    ends, ways = (graph.source, graph.target), []
    for watcher, watched in [ends] if graph.directed else [ends, ends[::-1]]:
        counts = (is_exposed & watches)[watcher] & (is_exposed | shows_best)[watched]
        counts &= outlasts.all() or outlasts[membership[watcher], membership[watched]]
        ways.append((watcher, watched, counts))
    if not (is_in_circle := _in_circles(ways, is_exposed, largest)).any():
        return np.full(setting.agents, SAFE)
    linked = np.any([counts for *_, counts in ways], axis=0)
    part = _components(graph.source[linked], graph.target[linked], setting.agents, "weak")
    return np.where(is_exposed & np.isin(part, part[is_in_circle]), part, SAFE)


def share_at_risk(parts: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return the largest share of some agents, or of their weight, who could lock in together."""
    weights = np.ones(len(parts)) if weights is None else weights
    return cost_at_risk(parts, weights) / (weights.mean() or 1)


def cost_at_risk(parts: np.ndarray, costs: np.ndarray) -> float:
    """Return the most that one part could add to some agents' mean, if each has such a cost."""
    is_exposed = parts != SAFE
    return np.bincount(parts[is_exposed], costs[is_exposed].clip(0)).max(initial=0) / len(parts)


def _in_circles(ways: list[tuple], is_exposed: np.ndarray, largest: float) -> np.ndarray:
    """Return who is in a circle, given each way's watchers, watched, and which of those count.

    A circle is at most `largest` exposed agents who watch one another at a remove, and no others.
    """
    agents = len(is_exposed)
    degrees = sum(np.bincount(watcher[counts], minlength=agents) for watcher, _, counts in ways)
    may_be = is_exposed & (degrees < largest)  # which spares a large graph most of its arcs
    kept = (
        np.array([x[counts & may_be[watcher]] for x in (watcher, watched)])
        for watcher, watched, counts in ways
    )
    watcher, watched = np.hstack(list(kept))
    circle = _components(watcher, watched, agents, "strong")
    looks_out = np.isin(circle, circle[watcher][circle[watcher] != circle[watched]])
    return may_be & ~looks_out & (np.bincount(circle)[circle] <= largest)


def _components(watcher: np.ndarray, watched: np.ndarray, agents: int, how: str) -> np.ndarray:
    """Return the number of each agent's "weak" or "strong" component."""
    arcs = coo_array((np.ones(len(watcher), bool), (watcher, watched)), (agents, agents)).tocsr()
    return connected_components(arcs, connection=how)[1]


def _largest_circle(setting: Setting) -> float:
    """Return the most learners whom bad luck could all mislead about the best arm.

    That is more where it seldom pays, and fewer where it stands far out from the rest.
    """
    bandit = setting.bandit
    best = max(bandit.means) if bandit.means and tuple(bandit.reward_range) == UNIT else 0.5
    if best < 0.5:
        return _SMALL_CIRCLE * log(0.5) / log(1 - max(best, 1e-9))
    return _SMALL_CIRCLE / max(1.0, _divergence(setting))


def _divergence(setting: Setting) -> float:
    """Return minus the log of a bound on the chance that the best arm ever looks second best."""
    bandit = setting.bandit
    if not (bandit.means and setting.has_one_best and len(bandit.means) > 1):
        return 0.0
    *_, second, best = sorted(bandit.means)
    if spreads := bandit._spreads():
        return min(1e3, (best - second) / max(*spreads, 1e-100)) ** 2 / 2
    if tuple(bandit.reward_range) == UNIT:
        return float(rel_entr([second, 1 - second], [best, 1 - best]).sum())
    return 0.0


def _finds_best_alone(policy: Policy, setting: Setting) -> bool:
    """Return whether a policy is sure to go on playing a best arm, with nobody to watch."""
    bandit = setting.bandit
    if not all(map(is_ours, hook_methods(policy))):
        return False  # a user's own might not
    if isinstance(policy, UCB | TargetUCB | PooledUCB):
        # UCB gives up an arm with a chance of about t^(−c / 2σ²), and then loses about t.
        return _at_least(policy.c, 2 * max(bandit._spreads(), default=0.5) ** 2)
    if isinstance(policy, EpsilonGreedy):
        return _at_least(policy.epsilon, _SELDOM)
    if isinstance(policy, AlphaOptimal):
        return _at_least(policy.alpha, _SELDOM)
    best = int(np.argmax(bandit.means)) if bandit.means and setting.has_one_best else None
    if isinstance(policy, Stubborn):
        return policy.arm in ("best", best)
    if isinstance(policy, Replay):
        return 2 * policy.script.count(best) > len(policy.script)
    return policy.kind != "zollman"


def _finds_best_in_company(policy: Policy, setting: Setting) -> bool:
    """Return whether a policy is sure to go on playing a best arm, whatever its neighbours do.

    Those who are led by actions alone leave their exploring to the others.
    """
    copies = policy.sees() == ["actions"] and not policy._keeps_exploring
    return not copies and _finds_best_alone(policy, setting)


def _at_least(parameter: object, least: float) -> bool:
    """Return whether a parameter is a plain number of at least `least`; False for a `Draw`."""
    return isinstance(parameter, float | int) and parameter >= least
