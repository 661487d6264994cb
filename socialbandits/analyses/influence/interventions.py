"""Forces one agent at a time onto an arm, and replays the same random draws."""

from dataclasses import replace
from typing import Any

import numpy as np

from socialbandits.core.randomness import run_key
from socialbandits.policies.scripted import Stubborn
from socialbandits.running.runner import Runner
from socialbandits.running.stores import Chunk, Store
from socialbandits.scenario.study import Condition, Study
from socialbandits.stats.lock_in import at_risk, share_at_risk
from socialbandits.study.measures.regret import regret_when_locked_in
from socialbandits.study.simulation.plan import check_fits
from socialbandits.study.simulation.play import play_study
from socialbandits.study.tables.gathering import chunks_of
from socialbandits.world.stage import means_in


class _RegretOfOthers:
    """Wraps a store, to keep for each run and forced agent only everyone else's mean regret."""

    def __init__(self, store: Store, agents: list[int]) -> None:
        self._agents, self._store = agents, store
        self.lasts = store.lasts

    def held(self, condition: Any) -> list[range]:
        return self._store.held(condition)

    def get(self, condition: Any, runs: range) -> Chunk:
        return self._store.get(condition, runs)

    def put(self, condition: Any, runs: range, chunk: Chunk) -> None:
        """Save only the other agents' mean regret in each run of a chunk."""
        forced, regret = condition.setting.forced, chunk["agent/regret"]
        # Summed alike on both sides, so that no effect comes out as exactly zero.
        others = [
            np.delete(regret, agent, axis=1).cumsum(axis=1)[:, -1] / (regret.shape[1] - 1)
            for agent in ([forced[0]] if forced else self._agents)
        ]
        self._store.put(condition, runs, {"others": np.column_stack(others)})

    def whole(self, condition: Condition) -> np.ndarray:
        """Return the others' mean regret in all runs, as [run, agent left out]."""
        return np.vstack([chunk["others"] for _, chunk in chunks_of(condition, self)])


def cost_of_lock_in(condition: Condition) -> float:
    """Return the mean regret of a run that locks in; 0 where that is no risk."""
    setting, size = condition.setting, condition.size
    share = share_at_risk(at_risk(condition, setting.draw(size.seed, [0]).membership[0]))
    keys = run_key(size.seed, np.arange(min(size.runs, 1000)))
    means = means_in(1 if setting.has("wanders") else size.rounds, setting, keys, keys)
    return share * regret_when_locked_in(means, size.rounds).mean()


def effects_of_forcing(
    condition: Condition, agents: list[int], stubborn: Stubborn, runner: Runner
) -> np.ndarray:
    """Return how forcing each agent changes everyone else's mean regret, as [run, agent]."""
    forced = [
        replace(condition, setting=replace(condition.setting, forced=(agent, stubborn)))
        for agent in agents
    ]
    kept = _RegretOfOthers(runner.store, agents)
    study = Study("influence", "influence", (condition, *forced))
    check_fits(study, runner.options.engine, in_memory=False)  # no row for an agent is kept
    play_study(study, kept, runner)
    return np.hstack([kept.whole(each) for each in forced]) - kept.whole(condition)
