"""Forces one agent at a time onto an arm, and replays the same random draws."""

from dataclasses import replace

import numpy as np

from socialbandits.measures.outcome import Chunk
from socialbandits.policies.scripted import Stubborn
from socialbandits.running.runner import Options, run_study
from socialbandits.scenario.study import Condition, Study


class _RegretOfOthers:
    """A store that keeps, for each run and forced agent, only everyone else's mean regret."""

    def __init__(self, agents: list[int], runs: int) -> None:
        self._agents = agents
        self.untouched, self.forced = np.zeros((2, runs, len(agents)))

    def held(self, condition: Condition) -> list[range]:
        return []

    def put(self, condition: Condition, runs: range, chunk: Chunk) -> None:
        forced = condition.setting.forced
        for agent in [forced[0]] if forced else self._agents:
            # Summed alike on both sides, so that no effect comes out as exactly zero.
            others = np.delete(chunk["agent/regret"], agent, axis=1).cumsum(axis=1)[:, -1]
            table = self.forced if forced else self.untouched
            table[runs, self._agents.index(agent)] = others / (condition.setting.agents - 1)

    def get(self, condition: Condition, runs: range) -> Chunk:
        raise LookupError("chunks are reduced as they come")


def effects_of_forcing(
    condition: Condition, agents: list[int], stubborn: Stubborn, options: Options
) -> np.ndarray:
    """[run, agent]: the change in the mean regret of everyone else."""
    forced = [
        replace(condition, setting=replace(condition.setting, forced=(agent, stubborn)))
        for agent in agents
    ]
    store = _RegretOfOthers(agents, condition.size.runs)
    run_study(Study("influence", "influence", (condition, *forced), None), store, options)
    return store.forced - store.untouched
