"""One run in full."""

from dataclasses import replace

import numpy as np

from socialbandits.experiment.adoption import AdoptionMeter
from socialbandits.experiment.chunk import Chunk, Engine, measure, open_ledger
from socialbandits.experiment.ledger import Ledger, Meter
from socialbandits.experiment.regret import RegretMeter
from socialbandits.graph import Graph
from socialbandits.limits import check_memory
from socialbandits.scenario.study import Condition
from socialbandits.setting import Stretch


class HistoryMeter(Meter):
    def __init__(self, ledger: Ledger, rounds: int) -> None:
        super().__init__(ledger, rounds)
        self._kept: dict[str, list[np.ndarray]] = {"actions": [], "rewards": [], "losses": []}

    def wants_history(self) -> bool:
        return True

    def see(self, stretch: Stretch, marks: np.ndarray) -> None:
        self._kept["actions"].append(stretch.actions[:, 0])
        self._kept["rewards"].append(stretch.rewards[:, 0])
        self._kept["losses"].append(self.ledger.gaps[0][stretch.actions[:, 0]])

    def results(self) -> dict[str, np.ndarray]:
        return {name: np.concatenate(parts) for name, parts in self._kept.items()}


def play_in_full(condition: Condition, run: int, engine: Engine) -> tuple[Chunk, Graph, Graph]:
    """All that was played and measured, and the graph at the start and at the end."""
    check_memory(40 * condition.decisions_per_run, "the history", "use fewer agents or rounds")
    setting, rounds = condition.setting, condition.size.rounds
    ledger = open_ledger(condition, range(run, run + 1), engine)
    kinds = [HistoryMeter, RegretMeter, *[AdoptionMeter] * bool(setting.bandit.new_arm)]
    record = measure(ledger, [kind(ledger, rounds) for kind in kinds], engine)
    record["means"] = setting.bandit.means_at(rounds, ledger.runs.keys)[0]
    start = end = ledger.runs.graphs[0]
    if setting.rewiring:
        watcher, watched = ledger.arcs()
        end = replace(start, source=watcher, target=watched, directed=True, complete=False)
    return record, start, end
