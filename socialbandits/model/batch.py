"""Plays a batch of runs as Mesa models."""

from collections.abc import Sequence
from typing import Any

import mesa
import numpy as np

from socialbandits.errors import require
from socialbandits.model.model import SocialBanditModel
from socialbandits.setting import Runs, Setting, Stretch


def build_model(
    setting: Setting, seed: int, run: int, model_class: Any = None, agent_class: Any = None
) -> SocialBanditModel:
    # Only what is in use is passed, so a subclass need not accept the rest.
    options = {"groups": setting.groups, "rewiring": setting.rewiring, "agent_class": agent_class}
    model = (model_class or SocialBanditModel)(
        *(setting.network, setting.bandit, setting.policy),
        **{name: value for name, value in options.items() if value},
        seed=seed,
        run=run,
    )
    if setting.forced:
        model._force(*setting.forced)
    # Mesa 3.3 keeps every model alive through its table of agent counters.
    getattr(mesa.Agent, "_ids", {}).pop(model, None)
    return model


class MesaBatch:
    """Counts what the agents do by itself, so that any subclass is measured correctly."""

    def __init__(self, setting: Setting, runs: Runs, models: Sequence[SocialBanditModel]) -> None:
        self._setting, self._runs, self._models = setting, runs, models
        self._agents = [agent for model in models for agent in model._by_number]
        shape, arms = runs.membership.shape, setting.bandit.all_arms
        self._plays = np.zeros((*shape, arms), np.int32)
        self._earnings = np.zeros(shape)
        self._group_plays = np.zeros((shape[0], len(setting.policies), arms), np.int64)
        self._round = 0
        for model, key in zip(models, runs.keys, strict=True):
            model.collecting = False
            require(
                model._run_key == key,
                f"{type(model).__name__} should pass seed and run on to SocialBanditModel, "
                "or every run would be the same",
            )

    def advance(self, until: int, marks: np.ndarray, history: bool) -> Stretch:
        first, self._round = self._round + 1, until
        shape = self._runs.membership.shape
        run, agent = np.indices(shape)
        marked, rows, actions, rewards = set(marks.tolist()), [], [], []
        for t in range(first, until + 1):
            for model in self._models:
                model.step()
                require(model.round == t, f"{type(model).__name__}.step should call super().step()")
            action = np.reshape([each.action for each in self._agents], shape)
            reward = np.reshape([each.reward for each in self._agents], shape)
            self._plays[run, agent, action] += 1
            self._earnings += reward
            np.add.at(self._group_plays, (run, self._runs.membership, action), 1)
            if t in marked:
                rows.append(self._group_plays.copy())
            if history:
                actions.append(action)
                rewards.append(reward)
        self._check_means(first)
        group_plays = np.array(rows, np.int64).reshape(len(rows), *self._group_plays.shape)
        return Stretch(group_plays, np.array(actions, np.int16), np.array(rewards))

    def plays(self) -> np.ndarray:
        return self._plays.copy()

    def earnings(self) -> np.ndarray:
        return self._earnings.copy()

    def moved_arcs(self) -> tuple[np.ndarray, np.ndarray]:
        arcs = [
            (index, index - agent.number + other.number)
            for index, agent in enumerate(self._agents)
            for other in agent.neighbours
        ]
        watcher, watched = np.array(arcs, np.int32).reshape(-1, 2).T
        return watcher, watched

    def _check_means(self, round_: int) -> None:
        expected = self._setting.bandit.means_at(round_, self._runs.keys)
        require(
            np.array_equal(expected, [model.means for model in self._models]),
            "the model's means are not its bandit's, so regret would be wrong; "
            "change means with Change",
        )
