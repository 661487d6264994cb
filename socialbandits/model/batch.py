"""Plays a batch of runs as Mesa models."""

import inspect
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from socialbandits.errors import InputError
from socialbandits.model.mesa_versions import free_with
from socialbandits.model.model import SocialBanditModel
from socialbandits.world.batch import Arcs, Batch, Stretch
from socialbandits.world.mind import NO_ARM
from socialbandits.world.regret import favours_best, regret_of, widest_near_gap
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
    options = {name: value for name, value in parts.items() if value} | setting.rules_in_use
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
        model._by_number[number].policy = model._policies[number] = policy
    return model


class MesaBatch(Batch):
    """Plays some runs as Mesa models, and reads what each agent did from its `Place`."""

    def __init__(self, setting: Setting, runs: Runs, models: Sequence[SocialBanditModel]) -> None:
        super().__init__(setting, runs)
        self._models = models
        self._places = [place for model in models for place in model._places]
        self._last_wrong = np.zeros(runs.membership.shape, np.int32)
        # Where counts × gaps give a run's regret, they give the compiled engine's to the last bit.
        self._by_play = np.full((len(models), 1), setting.sums_by_play)
        self._group_losses = np.zeros(self.group_plays.shape[:2])
        for model in models:
            model.collecting = False
            free_with(self, model)

    def last_arms(self) -> np.ndarray:
        """Return the arm that each agent played last, as [run, agent]."""
        return self._latest("last_arm")

    def last_wrong_most_played(self) -> np.ndarray:
        """Return the latest round after which each agent's most played arm was not a best one."""
        return self._last_wrong

    def earnings(self) -> np.ndarray:
        """Return each place's total reward, as [run, agent]."""
        return self._latest("earned")

    def turns(self) -> np.ndarray:
        """Return how many plays have been made in each place, as [run, agent]."""
        return self._latest("turns").astype(np.int32)

    def means(self) -> np.ndarray:
        """Return each model's true means now, as [run, arm]."""
        return np.array([model.means for model in self._models])

    def own_means(self) -> np.ndarray:
        """Return each agent's true means now, as [run, agent, arm]; one may stand for all."""
        has_own = self.setting.has("gives_own_means")
        return self._latest("means") if has_own else self.means()[:, None]

    def column(self, name: str) -> np.ndarray:
        """Return a column of the table of agents, as [run, agent, …]."""
        return np.array([getattr(model._tables.world.agents, name) for model in self._models])

    def reports(self) -> dict[str, np.ndarray]:
        """Return what the modules have for measures to read, by name."""
        reports = [model._tables.reports() for model in self._models]
        return {name: np.concatenate([each[name] for each in reports]) for name in reports[0]}

    def regret(self) -> np.ndarray:
        """Return each place's regret, as [run, agent], under the means that its run really had."""
        return np.where(self._by_play, self._sum_losses(), super().regret())

    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm to all minds, so that late rounds can be timed."""
        for mind in (agent.mind for model in self._models for agent in model._by_number):
            mind.mean = self.means()[0].tolist()
            mind.plays = [plays + times for plays in mind.plays]
            mind.wins = [mean * plays for mean, plays in zip(mind.mean, mind.plays, strict=True)]

    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""
        return self._latest("plays").astype(np.int32)

    def _sum_losses(self) -> np.ndarray:
        """Return each place's regret, added up play by play, as [run, agent]."""
        return self._latest("regret")

    def _live_arcs(self) -> Arcs:
        """Return who watches whom now, with the agents of all the runs numbered in a row."""
        arcs = [
            (index, index - place.number + number)
            for index, place in enumerate(self._places)
            for number in place.watching
        ]
        watcher, watched = np.array(arcs, np.int32).reshape(-1, 2).T
        return watcher, watched

    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Step every model from round `first` to the last checkpoint, and return what happened."""
        plays, last = self.group_plays.copy(), int(checkpoints[-1])
        revisions, rows = self.revisions(first, last), defaultdict(list)
        for t in range(first, last + 1):
            self._play_round(t)
            row = self._tally(t, plays) | (self._history(t) if history else {})
            for name, values in row.items():
                rows[name].append(values)
            rows["followers"] += [self.audiences()] if t in revisions else []
        found = {name: np.array(values) for name, values in rows.items()}
        found["group_regret"] = found["group_regret"][checkpoints - first]
        found["good_plays"] = found["good_plays"].sum(axis=0)
        found["followers"] = (
            found["followers"].astype(np.int32).reshape(-1, *self._last_wrong.shape)
        )
        if (found["playing"] == self.group_sizes).all() and not self.setting.has("changes_players"):
            del found["playing"]
        return Stretch(first, checkpoints, group_plays=plays, **found)

    def _play_round(self, t: int) -> None:
        """Step every model once."""
        for model in self._models:
            model.step()

    def _tally(self, t: int, plays: np.ndarray) -> dict[str, np.ndarray]:
        """Add round t to the groups' `plays` and regret, and return its row of a `Stretch`.

        A run that has stopped adds nothing, and keeps the shares of its last round.
        """
        action, loss = self._entries("arm", t, NO_ARM), self._latest("loss")
        has_played, gaps = action != NO_ARM, self._latest("closed_gaps")
        run, agent = np.nonzero(has_played)
        np.add.at(plays, (run, self.runs.membership[run, agent], action[run, agent]), 1)
        self._group_losses += self.sum_by_group(loss * has_played)
        as_set = np.take_along_axis(self._fixed_gaps, action, axis=1)
        self._by_play |= (has_played & (loss != as_set)).any(axis=1, keepdims=True)
        self._last_wrong[~favours_best(self._count_plays(), gaps) & self._latest("is_present")] = t
        by_counts, playing = regret_of(plays, self._fixed_gaps[:, None]), self.last_arms() != NO_ARM
        near = widest_near_gap(gaps, self.setting.bandit.arms_in(t))
        return {
            "group_regret": np.where(self._by_play, self._group_losses, by_counts),
            "good_plays": self.sum_by_group(1 * (has_played & (loss <= near))),
            "playing": self.sum_by_group(1 * playing),
            "on_best": self.sum_by_group(1 * (playing & (loss == 0))),
            "earned": self.sum_by_group(self._latest("reward")),
        }

    def _history(self, t: int) -> dict[str, np.ndarray]:
        """Return round t's row of a `Stretch`'s history."""
        ages = (t - self._latest("born") + 1) * self._latest("is_present")
        return {
            "means": self.means(),
            "actions": self._entries("arm", t, NO_ARM).astype(np.int16),
            "rewards": self._entries("reward", t, 0.0),
            "losses": self._entries("loss", t, 0.0),
            "expected": self._entries("expected", t, 0.0),
            "ages": ages.astype(np.int32),
        }

    def _latest(self, name: str) -> np.ndarray:
        """Return one attribute of every `Place`, as [run, agent]."""
        return self._for_agents([getattr(place, name) for place in self._places])

    def _entries(self, name: str, t: int, if_stopped: float) -> np.ndarray:
        """Return one attribute of every play in round t; `if_stopped` where the run has stopped."""
        return self._for_agents(
            [getattr(place, name) if place.entered == t else if_stopped for place in self._places]
        )

    def _for_agents(self, values: list) -> np.ndarray:
        """Return a list with a value for each agent of each run as an array of [run, agent, …]."""
        array = np.array(values)
        return array.reshape(*self.runs.membership.shape, *array.shape[1:])
