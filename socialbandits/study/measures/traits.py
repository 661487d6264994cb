"""Each agent's traits and drawn parameters, as columns of the agents' table."""

from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.outcome import Chunk


class TraitColumns(Measure):
    order = 6

    def results(self) -> Chunk:
        return {f"agent/{name}": values for name, values in self.batch.runs.traits.items()}
