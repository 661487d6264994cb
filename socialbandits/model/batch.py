"""Plays a batch of runs as Mesa models."""

import inspect
from collections.abc import Sequence
from typing import Any

import mesa
import numpy as np

from socialbandits.errors import InputError
from socialbandits.model.model import SocialBanditModel
from socialbandits.world.batch import Arcs, Batch, Stretch
from socialbandits.world.mind import NO_ARM
from socialbandits.world.regret import favours_best, widest_near_gap
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting


def build_model(
    setting: Setting,
    seed: int,
    run: int,
    model_class: Any = None,
    agent_class: Any = None,
    world: int = 0,
) -> SocialBanditModel:
    """Return a new Mesa model, or a user's subclass of it, for one run of a setting."""
    model_class = model_class or SocialBanditModel
    signature = inspect.signature(model_class)
    # Only what is in use is passed, so a subclass need not accept the rest.
    parts: dict[str, Any] = {
        "groups": setting.groups,
        "rewiring": setting.rewiring,
        "agent_class": agent_class,
    }
    parts |= {"traits": setting.traits, "observation": setting.observation, "world": world}
    options = {name: value for name, value in parts.items() if value}
    only_rng = "rng" in signature.parameters and "seed" not in signature.parameters
    options |= {"rng" if only_rng else "seed": seed, "run": run}
    try:
        call = signature.bind(setting.network, setting.bandit, setting.policy, **options)
    except TypeError:
        raise InputError(
            f"{model_class.__name__} should take network, bandit, policy, {', '.join(options)}, "
            "and pass them on to SocialBanditModel"
        ) from None
    model = model_class(*call.args, **call.kwargs)
    model._probes_pay = False  # a study has its own audit, and a stored run must still play
    if setting.forced:
        number, policy = setting.forced
        model._by_number[number].policy = policy
    # Mesa 3.3 keeps every model alive through its table of agent counters.
    getattr(mesa.Agent, "_ids", {}).pop(model, None)
    return model


class MesaBatch(Batch):
    """Plays some runs as Mesa models, and reads what each agent did from its `PlayRecord`."""

    def __init__(self, setting: Setting, runs: Runs, models: Sequence[SocialBanditModel]) -> None:
        super().__init__(setting, runs)
        self._models = models
        self._agents = [agent for model in models for agent in model._by_number]
        self._last_wrong = np.zeros(runs.membership.shape, np.int32)
        for model in models:
            model.collecting = False

    def last_arms(self) -> np.ndarray:
        """Return the arm that each agent played last, as [run, agent]."""
        return self._latest("last_arm")

    def last_wrong_most_played(self) -> np.ndarray:
        """Return the latest round after which each agent's most played arm was not a best one."""
        return self._last_wrong

    def earnings(self) -> np.ndarray:
        """Return each agent's total reward, as [run, agent]."""
        return self._for_agents([sum(agent._play_record.wins) for agent in self._agents])

    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm to all minds, so that late rounds can be timed."""
        for mind in (agent.mind for agent in self._agents):
            mind.mean = self.means()[0].tolist()
            mind.plays = [plays + times for plays in mind.plays]
            mind.wins = [mean * plays for mean, plays in zip(mind.mean, mind.plays, strict=True)]

    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""
        return self._latest("plays").astype(np.int32)

    def _sum_losses(self) -> np.ndarray:
        """Return each agent's regret, added up play by play, as [run, agent]."""
        return self._latest("regret")

    def _live_arcs(self) -> Arcs:
        """Return who watches whom now, with the agents of all the runs numbered in a row."""
        arcs = [
            (index, index - index % self.setting.agents + number)
            for index, agent in enumerate(self._agents)
            for number in agent._watching
        ]
        watcher, watched = np.array(arcs, np.int32).reshape(-1, 2).T
        return watcher, watched

    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Step every model from round `first` to the last checkpoint, and return what happened."""
        counter, plays = self._group_counter, self.group_plays.copy()
        good = np.zeros(plays.shape[:2], int)
        regret, on_best, playing, earned, actions, rewards = [], [], [], [], [], []
        rewired, followers = self.revisions(first, int(checkpoints[-1])), []
        for t in range(first, int(checkpoints[-1]) + 1):
            if self.setting.bandit.drifts and t > first:
                counter = counter.with_gaps(self._gaps[t - first], plays.copy())
            action, reward = self._play_round(t)
            run, agent = np.nonzero(action != NO_ARM)
            np.add.at(plays, (run, self.runs.membership[run, agent], action[run, agent]), 1)
            loss = self._latest("loss")
            regret.append(counter.regret(plays))
            gaps = np.array([[model._closed_gaps] for model in self._models])
            near = widest_near_gap(gaps, self.setting.bandit.arms_in(t))
            good += self.sum_by_group(1 * ((action != NO_ARM) & (loss <= near)))
            has_played = self.last_arms() != NO_ARM
            playing.append(self.sum_by_group(1 * has_played))
            on_best.append(self.sum_by_group(1 * (has_played & (loss == 0))))
            self._note_most_played(gaps, t)
            earned.append(self.sum_by_group(self._latest("reward")))
            if t in rewired:
                followers.append(self.followers())
            if history:
                actions.append(action)
                rewards.append(reward)
        return Stretch(
            first=first,
            checkpoints=checkpoints,
            means=self._means,
            group_plays=plays,
            group_regret=np.array(regret)[checkpoints - first],
            good_plays=good,
            on_best=np.array(on_best),
            earned=np.array(earned),
            actions=np.array(actions, np.int16),
            rewards=np.array(rewards),
            followers=np.array(followers, np.int32).reshape(-1, *self.runs.membership.shape),
            playing=None if (np.array(playing) == self.group_sizes).all() else np.array(playing),
        )

    def _note_most_played(self, gaps: np.ndarray, t: int) -> None:
        """Note round t for each remaining agent whose most played arm is not a best one."""
        is_wrong = ~favours_best(self._count_plays(), gaps) & self._latest("is_present")
        self._last_wrong[is_wrong] = t

    def _latest(self, name: str) -> np.ndarray:
        """Return one attribute of every agent's `PlayRecord`, as [run, agent]."""
        return self._for_agents([getattr(agent._play_record, name) for agent in self._agents])

    def _play_round(self, t: int) -> tuple[np.ndarray, np.ndarray]:
        """Step every model once, and return the arms played and their rewards, as [run, agent]."""
        for model in self._models:
            model.step()
        return self._entries("arm", t, NO_ARM), self._entries("reward", t, 0.0)

    def _entries(self, name: str, t: int, if_stopped: float) -> np.ndarray:
        """Return one attribute of every play in round t; `if_stopped` where the run has stopped."""
        records = (agent._play_record for agent in self._agents)
        return self._for_agents(
            [getattr(a, name) if a.entered == t else if_stopped for a in records]
        )

    def _for_agents(self, values: list) -> np.ndarray:
        """Return a list with a value for each agent of each run as an array of [run, agent, …]."""
        array = np.array(values)
        return array.reshape(*self.runs.membership.shape, *array.shape[1:])
