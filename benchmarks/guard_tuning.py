"""Searches for the constants of guarded-target-ucb by the cross-entropy method.

It sees the six table settings and those drawn from seed 1, and prints each generation's centre.
Lock-in makes the loss noisy, so the shipped constants are rounded from late generations.
"""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from guard_settings import TABLE, drawn

import socialbandits as sb
from socialbandits.policies.ucb import target_optimism
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation.chunk import play_chunk

CONSTANTS = ("prior", "doubt", "vouch", "follow", "damp", "lean", "cover", "crowd", "fade")


@dataclass(frozen=True)
class FixedGuard(sb.Policy):
    """The simpler design that ours must beat: a floor on exploring, and no trust."""

    def score(self, wins, plays, watched, degree, log_t):
        p = (wins + 1) / (plays + 2)
        weight = max(2 * target_optimism(plays, watched, degree), 1 / (1 + 3 * degree))
        return p + sqrt(p * (1 - p) * log_t / plays * weight)


def guarded(**constants):
    policy = sb.GuardedTargetUCB()
    vars(policy).update(constants)
    return policy


def regrets(settings, policy, seed, decisions):
    """The learners' mean regret in each setting, over runs worth so many decisions."""
    tables = [{"name": name, "policy": "ucb"} | table for name, table in settings.items()]
    means = []
    for condition in read_study({"condition": tables}, seed=seed).conditions:
        trial = replace(condition, setting=replace(condition.setting, policy=policy))
        chunk = play_chunk(
            trial, range(max(4, int(decisions / trial.decisions_per_run))), "compiled"
        )
        means.append(
            chunk["agent/regret"][chunk["agent/group"] == len(trial.setting.groups)].mean()
        )
    return np.array(means)


def search(generations=12, population=14, kept=4):
    settings, rng = TABLE | drawn(1), np.random.default_rng(0)
    target, lone, fixed = (
        regrets(settings, p, 0, 4e6) for p in (sb.TargetUCB(), sb.UCB(), FixedGuard())
    )
    weights = np.where(np.arange(len(settings)) < len(TABLE), 2, 1)

    def loss(values, seed):
        found = regrets(settings, guarded(**dict(zip(CONSTANTS, values, strict=True))), seed, 5e5)
        over = np.log(found / np.minimum(1.15 * target, 0.9 * lone)).clip(0)
        return np.average(np.log(found / fixed) + 6 * over, weights=weights)

    centre = np.log([getattr(sb.GuardedTargetUCB, name) for name in CONSTANTS])
    spread = np.full(len(centre), 0.5)
    for generation in range(1, generations + 1):
        trials = centre + spread * rng.standard_normal((population, len(centre)))
        best = trials[np.argsort([loss(np.exp(trial), generation) for trial in trials])[:kept]]
        spread = np.sqrt(0.75 * spread**2 + 0.25 * ((best - centre) ** 2).mean(axis=0))
        centre = 0.3 * centre + 0.7 * best.mean(axis=0)
        print(dict(zip(CONSTANTS, np.exp(centre).round(2).tolist(), strict=True)), flush=True)


if __name__ == "__main__":
    search()
