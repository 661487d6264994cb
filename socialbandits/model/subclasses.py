"""Plays a batch of runs with a user's subclass of the model or the agent."""

from collections.abc import Sequence

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.errors import require
from socialbandits.model.agent import BanditAgent
from socialbandits.model.batch import MesaBatch
from socialbandits.model.data_collection import CollectorReader, own_collectors
from socialbandits.model.model import SocialBanditModel
from socialbandits.world.batch import Remarks, Stretch
from socialbandits.world.policy import draws_of
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting


class SubclassBatch(MesaBatch):
    """Plays runs of a user's Mesa subclass, reading arcs and policies from the models."""

    def __init__(self, setting: Setting, runs: Runs, models: Sequence[SocialBanditModel]) -> None:
        for run, model in enumerate(models):
            _check_start(model, setting, runs, run)
        wishes = [model.collecting for model in models]
        super().__init__(setting, runs, models)
        for model, wish, graph in zip(models, wishes, runs.graphs, strict=True):
            model.collecting = wish and "datacollector" in own_collectors(model)
            model._is_quiet = True  # its notices go into the result
            model._arcs_moved |= not _same_arcs(model._tables.runs.graphs[0], graph)
        self._readers = [CollectorReader(model) for model in models]
        self._names = [(agent.number, agent.label, agent.group) for agent in self._agents]

    @property
    def _agents(self) -> list[BanditAgent]:
        """Return the agent now in each place of each run."""
        return [agent for model in self._models for agent in model._by_number]

    def advance(self, checkpoints: np.ndarray, history: bool = False) -> Stretch:
        """Play through the last checkpoint, and check that the results can follow the subclass."""
        stretch, bandit = super().advance(checkpoints, history), self.setting.bandit
        if any(model.round != self.round for model in self._models):
            stopped = "a run stopped early, and {} the last round; let it run to the end"
            is_same = bandit.all_arms == bandit.first_arms
            require(is_same, stopped.format("adoption of the new arm is judged at"))
            has_contacts = self.setting.has("lists_arcs")
            require(not has_contacts, stopped.format("the results count all contacts up to"))
        self._check_agents()
        return stretch

    def _play_round(self, t: int) -> None:
        """Step the models that are still running."""
        for model, reader in zip(self._models, self._readers, strict=True):
            if model.running and model.round == t - 1:
                self._step(model, t)
                reader.note_round()

    def _step(self, model: SocialBanditModel, t: int) -> None:
        """Step a model, and raise `InputError` unless it played exactly round t or stopped."""
        model.step()
        require(
            not model._is_open
            and (model.round == t or (model.round == t - 1 and not model.running)),
            f"{type(model).__name__}.step should play one round: call super().step(), or have "
            "the agents choose, learn and observe",
        )

    def _check_agents(self) -> None:
        """Raise `InputError` if an agent has changed its number, label or group."""
        for agent, names in zip(self._agents, self._names, strict=True):
            require(
                (agent.number, agent.label, agent.group) == names,
                f'{type(agent).__name__} "{names[1]}" changed its number, label or group, which '
                "results cannot follow; use groups=, or an attribute of your own",
            )

    @property
    def arcs_move_every(self) -> int:
        """Return 1, since a subclass may change arcs in any round, unless they are contacts."""
        return 0 if self.setting.has("lists_arcs") else 1

    def arcs_moved(self) -> bool:
        """Return whether the arcs may by now be other than the graphs' own."""
        return super().arcs_moved() or any(model._arcs_moved for model in self._models)

    def arc_weights(self) -> np.ndarray | None:
        """Return the weight of each arc now, or None if no agent has weights."""
        if not any(place.weights for place in self._places):
            return None
        return np.array([w for x in self._places for w in x.weights or [1.0] * len(x.watching)])

    def directed(self) -> np.ndarray:
        """Return, for each run, whether its arcs are one-way."""
        return np.array(
            [
                model._tables.runs.graphs[0].directed
                or bool(model._tables.setting.arcs_move_every)
                or not (model._has_contacts or _all_mutual(model))
                for model in self._models
            ]
        )

    def there(self) -> np.ndarray:
        """Return whether each place has an agent now, as [run, agent]."""
        return super().there() & ~self._latest("is_removed")

    def watchers(self) -> np.ndarray:
        """Return whether each agent's present policy sees neighbours' actions, as [run, agent]."""
        return self.there() & self._for_agents(["actions" in a.policy.sees() for a in self._agents])

    def remarks(self) -> list[Remarks]:
        """Return what the subclass did in each run."""
        return [self._remarks(run) for run in range(len(self._models))]

    def _remarks(self, run: int) -> Remarks:
        """Return what the subclass did in one run: its rounds, policies, notices and tables."""
        model = self._models[run]
        kinds: list[dict[str, None]] = [{} for _ in self.setting.policies]
        notices = list(model._notices)
        for agent, group in zip(model._by_number, self.runs.membership[run].tolist(), strict=True):
            kinds[group] |= dict.fromkeys(agent._place.kinds)
            if agent.policy.scripted != self.setting.policies[group].scripted:
                notices.append(
                    "an agent changed to or from a scripted policy; comparisons and lock-in "
                    "still take learners to be those whose group's policy is not scripted"
                )
            for name in draws_of(self.setting.policies[group]):
                if getattr(agent.policy, name, None) != model._traits[agent.number][name]:
                    notices.append(
                        f"an agent changed its policy; the agents' table shows the {name} that "
                        "was drawn for it, and not the one that it ended with"
                    )
        if len(model._present()) < len(model._by_number):
            notices.append(
                "agents were removed; they count in means of regret and of followers, with the "
                "regret that they had when they left and with no followers"
            )
        tables = self._readers[run].tables()
        if "datacollector" in own_collectors(model) and not any(map(len, tables.values())):
            notices.append("its datacollector is empty; set it up in __init__, with collecting on")
        return Remarks(
            model.round, model._arcs_moved, [list(each) for each in kinds], notices, tables
        )


def _same_arcs(one: Graph, other: Graph) -> bool:
    """Return whether two graphs have the same arcs and weights."""
    parts = ("directed", "complete", "source", "target", "weight")
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in parts)


def _all_mutual(model: SocialBanditModel) -> bool:
    """Return whether everyone who is watched also watches back."""
    arcs = {(agent.number, other) for agent in model._by_number for other in agent._place.watching}
    return all((watched, watcher) in arcs for watcher, watched in arcs)


def _check_start(model: SocialBanditModel, setting: Setting, runs: Runs, run: int) -> None:
    """Raise `InputError` unless a subclass built the run that the study asked for."""
    name = type(model).__name__
    require(
        model._run_key == runs.keys[run],
        f"{name} should pass seed and run on to SocialBanditModel, or every run would be the same",
    )
    require(model.round == 0, f"{name} should play no rounds in its __init__")
    groups = [setting.group_names[group] for group in runs.membership[run]]
    bandits = [each._frame() for each in (model.bandit, setting.bandit)]
    require(
        [agent.label for agent in model._by_number] == runs.graphs[run].labels.tolist()
        and [agent.group for agent in model._by_number] == groups
        and bandits[0] == bandits[1],
        f"{name} has other agents, groups or arms than simulate was given; "
        "give them to simulate, and pass them on unchanged",
    )
    for trait, values in runs.traits.items():
        drawn = [traits.get(trait, np.nan) for traits in model._traits]
        require(
            np.array_equal(drawn, values[run], equal_nan=True),
            f'{name} gives its agents another "{trait}" than simulate was given; pass policy and '
            "traits on unchanged",
        )
    own = model._tables.setting
    require(
        own.network.schedule is setting.network.schedule,
        f"{name} plays other contacts than simulate was given; pass the network on unchanged",
    )
    require(
        setting.observation in (None, own.observation),
        f"{name} should pass observation on to SocialBanditModel unchanged",
    )
    require(
        _lives_in(own) == _lives_in(setting),
        f"{name} gives its agents other lives than simulate was given; give groups, activity and "
        "turnover to simulate, and pass them on unchanged",
    )


def _lives_in(setting: Setting) -> tuple:
    """Return what decides who plays in a setting, and against what means of their own."""
    return setting.rules_in_use, [(x.first_round, x.leaves, x.means) for x in setting.groups]
