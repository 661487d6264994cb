"""Plays a user's own arms before a study, to test that they pay their stated means."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from socialbandits.errors import InputError
from socialbandits.networks import as_network
from socialbandits.policies.baselines import Chance
from socialbandits.policies.scripted import with_drawn_rewards
from socialbandits.scenario.study import Condition, Size
from socialbandits.stats.rounds import evenly_spaced
from socialbandits.study.simulation.chunk import Engine, decision_cost, open_batch, runs_per_batch
from socialbandits.study.simulation.engine_choice import choose_engine
from socialbandits.world.batch import STRETCH_CELLS, Batch, Stretch
from socialbandits.world.pay_audit import Audit, WrongPay, has_own_pay, pay_inputs
from socialbandits.world.setting import Setting

_DECISIONS = {"compiled": 10**6, "mesa": 30_000}
# Setting these up costs more than a few rounds of play.
_MOST_RUNS, _MOST_AGENTS = {"compiled": 5000, "mesa": 1000}, {"compiled": 10**6, "mesa": 5000}
_LONE_RUNS = 100  # each has its own drawn means
_PARTS = 8  # of equal length, besides those that double from round 1
_SAME_FOR_ALL = {"true_mean", "arm", "key", "round", "t", "log_t"}  # whoever plays, and however

_passed: set[tuple[str, Engine]] = set()


def audit_pay(condition: Condition, asked: Any) -> None:
    """Raise `WrongPay` if the condition's arms are a user's, and do not pay their means."""
    setting = condition.setting
    if not has_own_pay(setting.bandit):
        return
    engine, _ = choose_engine(condition, asked)
    settings = [_at_random(setting, condition.size.rounds, engine)]
    if pay_inputs(setting.bandit) - _SAME_FOR_ALL - set(setting.traits):
        # A recorded reward says nothing about `pay`.
        settings.append(_all_playing(setting).with_policies(with_drawn_rewards))
    for each in settings:
        try:
            _rehearse(each, condition.size, engine)
        except InputError as error:
            # Hooks that fail on the plain model may be meant to work only with the subclass.
            if isinstance(error, WrongPay) or not condition.subclass:
                raise


def _all_playing(setting: Setting) -> Setting:
    """Return the setting with its first agents there for good, and playing in every round."""
    groups = tuple(replace(group, arrives=None, leaves=None) for group in setting.groups)
    return replace(setting, groups=groups, rules={})


def _affordable(setting: Setting, rounds: int, engine: Engine) -> float:
    """Return how many agents, over all runs, can be audited in every round."""
    return min(_MOST_AGENTS[engine], _DECISIONS[engine] / (decision_cost(setting) * rounds))


def _at_random(setting: Setting, rounds: int, engine: Engine) -> Setting:
    """Return the setting with agents who choose at random, alone unless `pay` needs more.

    Every arm gets played, since regret rests also on the means of those that a policy shuns.
    """
    bandit = setting.bandit
    if setting.has("gives_own_means"):
        return _all_playing(setting).with_policies(lambda _: Chance())
    of_company = pay_inputs(bandit) - _SAME_FOR_ALL - {"plays", "wins", "mean", "arms"}
    if of_company or bandit.all_arms > bandit.first_arms:
        return Setting(setting.network, bandit, Chance(), traits=setting.traits)
    agents = ceil(_affordable(setting, rounds, engine) / _LONE_RUNS)
    return Setting(as_network({"kind": "alone", "agents": agents}), bandit, Chance())


def _rehearse(setting: Setting, size: Size, engine: Engine) -> None:
    """Play whole runs, and raise `WrongPay` if their rewards do not fit the means.

    `pay` may go wrong late, so a large run is played to its end, and a share of it is audited.
    """
    share = _affordable(setting, size.rounds, engine) / setting.agents
    runs = range(min(_MOST_RUNS[engine], ceil(share)))
    condition = Condition("audit", setting, Size(size.rounds, len(runs), size.seed))
    if (condition.identity, engine) in _passed:
        return
    audit, step = Audit(setting.bandit), runs_per_batch(condition, engine)
    for start in range(0, len(runs), step):
        batch = open_batch(condition, runs[start : start + step], engine)
        audit.begin(len(batch.runs.keys), setting.agents, batch.runs.traits)
        for done, last in pairwise(_ends_of_parts(setting, size.rounds)):
            for _ in _stretches(batch, last - ceil(min(1, share) * (last - done)), history=False):
                pass
            for stretch in _stretches(batch, last, history=True):
                audit.see(stretch.first, stretch.actions, stretch.rewards, stretch.expected)
    audit.check()
    _passed.add((condition.identity, engine))


def _ends_of_parts(setting: Setting, rounds: int) -> list[int]:
    """Return the rounds that cut a run into the parts that are tested separately, from 0."""
    doubling = (2**power for power in range((rounds // _PARTS).bit_length()))
    before_turns = (turn - 1 for turn in setting.bandit.change_rounds)
    return sorted({0, *doubling, *before_turns, *evenly_spaced(rounds, _PARTS).tolist()})


def _stretches(batch: Batch, last: int, history: bool) -> Iterator[Stretch]:
    """Play a batch through round `last`, and yield each stretch."""
    longest = min(batch.longest_stretch, max(1, STRETCH_CELLS // batch.runs.membership.size))
    while batch.round < last:
        yield batch.advance(np.array([min(last, batch.round + longest)]), history)
