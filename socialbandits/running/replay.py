"""One run in full."""

from dataclasses import dataclass, replace

import numpy as np

from socialbandits.core.graph import Graph
from socialbandits.core.limits import check_memory
from socialbandits.measures.contract import Measure
from socialbandits.measures.outcome import Chunk
from socialbandits.running.chunk import Engine, measures_for, open_batch, play_out
from socialbandits.scenario.study import Condition
from socialbandits.world.batch import Batch, Stretch


@dataclass(frozen=True)
class Replayed:
    actions: np.ndarray  # [round, agent]
    rewards: np.ndarray
    losses: np.ndarray
    of_agents: dict[str, np.ndarray]  # the measures' columns
    means: np.ndarray  # in the last round
    start: Graph
    end: Graph


class _Recorder(Measure):
    def __init__(self, batch: Batch, rounds: int) -> None:
        super().__init__(batch, rounds)
        self.stretches: list[tuple[np.ndarray, ...]] = []

    def wants_history(self) -> bool:
        return True

    def see(self, stretch: Stretch) -> None:
        arrays = stretch.actions, stretch.rewards, self.batch.losses(stretch)
        self.stretches.append(tuple(array[:, 0] for array in arrays))

    def results(self) -> Chunk:
        return {}


def play_in_full(condition: Condition, run: int, engine: Engine) -> Replayed:
    check_memory(40 * condition.decisions_per_run, "the history", "use fewer agents or rounds")
    batch = open_batch(condition, range(run, run + 1), engine)
    recorder, start = _Recorder(batch, condition.size.rounds), _graph_now(batch)
    results = play_out(batch, [recorder, *measures_for(condition, batch)], engine, checked=False)
    rounds = int(results["run/rounds_played"][0]) if condition.subclass else condition.size.rounds
    played = (np.concatenate(parts)[:rounds] for parts in zip(*recorder.stretches, strict=True))
    actions, rewards, losses = played
    of_agents = {k[6:]: values[0] for k, values in results.items() if k.startswith("agent/")}
    end = _graph_now(batch)
    return Replayed(actions, rewards, losses, of_agents, batch.means()[0], start, end)


def _graph_now(batch: Batch) -> Graph:
    given = batch.runs.graphs[0]
    if not batch.arcs_moved():
        return given
    watcher, watched = batch.arcs()
    weight = batch.arc_weights()
    return replace(
        given, source=watcher, target=watched, weight=weight, directed=True, complete=False
    )
