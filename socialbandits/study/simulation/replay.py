"""One run in full."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from socialbandits.core.limits import check_memory
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.plays import BYTES_PER_PLAY, Recorder, Run
from socialbandits.study.simulation.chunk import Engine, measures_for, open_batch, play_out


class Replayed(Run):
    """A run with the columns that the measures give its agents."""

    def __init__(self, condition: Condition, run: int, engine: Engine) -> None:
        needed = BYTES_PER_PLAY * condition.decisions_per_run
        check_memory(needed, "the history", "use fewer agents or rounds")
        self._condition = condition = replace(condition, measures={})
        batch = open_batch(condition, range(run, run + 1), engine)
        recorder = Recorder(batch, condition)
        measures = [recorder, *measures_for(condition, batch)]
        results = play_out(batch, measures, engine, checked=False)
        super().__init__(recorder, 0)
        self._snapshots = recorder.snapshots(0).copy  # so that the batch can be let go
        self._gini = float(results["run/gini"][0]) if "run/gini" in results else np.nan
        self._of_agents: dict[str, np.ndarray] = {
            name[6:]: values[0] for name, values in results.items() if name.startswith("agent/")
        }

    def _keep_attributes(self, attributes: Container[str]) -> None:
        """Drop the other node attributes from the networks that are exported."""
        self._end = self._end.keeping(attributes)
        self._snapshots = {t: x.keeping(attributes) for t, x in self._snapshots().items()}.copy
