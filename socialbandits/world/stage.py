"""The tables and the modules' states of some runs, on which either engine plays its rounds."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from socialbandits.world.mind import Mind
from socialbandits.world.module import START, Module, Rating, Step
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting
from socialbandits.world.tables import Arcs, World, new_agents, new_arcs, new_means, new_pairs


class Stage:
    """Holds the tables of some runs, and the state of each of the setting's modules."""

    def __init__(self, setting: Setting, runs: Runs, arcs: Arcs, watched: Any) -> None:
        self.setting, self.runs, bandit = setting, runs, setting.bandit
        count, size = len(runs.keys), setting.agents if setting.modules else 0
        traits = [values[:, :size] for values in runs.traits.values()]
        agents = new_agents(count, size, bandit.first_arms, traits)
        rows = bandit.first_means(runs.start_keys)
        if setting.has("gives_own_means"):
            rows = np.concatenate([rows, rows[agents.row]])
            agents.row[:] = np.arange(count, len(rows))
        means = new_means(rows, count, bandit.first_arms)
        self.world = World(agents, means, arcs, new_pairs(0), watched)
        self.states = [module.start(runs, self.world) for module in setting.modules]

    def prepare(self, first: int, last: int) -> bool:
        """Let each module get ready for some rounds, and return whether any array is new."""
        before = [self.world, *self.states]
        for place, module in enumerate(self.setting.modules):
            self.states[place], self.world = module.prepare(
                self.states[place], self.world, first, last
            )
        now = [self.world, *self.states]
        return any(old is not new for old, new in zip(before, now, strict=True))

    def steps_at(self, moment: int) -> Iterator[tuple[int, Step | Rating]]:
        """Yield the steps of one moment in order, each with its module's place in the list."""
        for place, module in enumerate(self.setting.modules):
            yield from ((place, step) for step in module.steps() if step.moment == moment)

    def explain(self, place: int, t: int) -> Exception:
        """Return the error that says why a module's step could not go on in round t."""
        module: Module = self.setting.modules[place]
        return module.explain(self.states[place], self.world, self.runs, t)

    def reports(self) -> dict[str, np.ndarray]:
        """Return what the modules have for measures to read, by name."""
        pairs = zip(self.setting.modules, self.states, strict=True)
        return {k: v for each, state in pairs for k, v in each.report(state, self.world).items()}


def as_views(value: Any) -> Any:
    """Return tables with their arrays as memory views, which give Python's own numbers, quickly."""
    if isinstance(value, tuple):
        return type(value)(*map(as_views, value))
    return value.data if isinstance(value, np.ndarray) else value


def rate_pair(step: Rating, world: World, minds: Sequence[Mind], pair: int, t: int) -> float:
    """Call a rule or recommender in Python on a listed pair, given its two agents' minds."""
    own, other = minds
    return own.callers[type(step.part), step.hook, own.scale](step.part, own, t, world, pair, other)


def means_in(round_: int, setting: Setting, start_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the means of the runs with these keys in a round, as [run, arm], without playing."""
    bandit, nobody = setting.bandit, np.zeros((len(keys), 0), np.int32)
    runs = Runs(range(len(keys)), start_keys, keys, [], nobody, nobody, {}, nobody)
    means = new_means(bandit.first_means(start_keys), len(keys), bandit.first_arms)
    world = World(new_agents(0, 0, 0, []), means, new_arcs(0), new_pairs(0), None)
    steps: Any = [
        (step.function, as_views(module.start(runs, world)))
        for module in setting.modules
        for step in module.steps()
        if module.moves_means and isinstance(step, Step) and step.moment == START
    ]
    views = as_views(world)
    for t in range(2, round_ + 1) if setting.has("wanders") else bandit.change_rounds:
        for function, state in steps if t <= round_ else ():
            function(state, views, (), t)
    return means.mean
