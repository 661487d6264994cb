"""Each agent's traits and drawn parameters, as columns of the agents' table."""

from socialbandits.measures.contract import Measure
from socialbandits.measures.outcome import Chunk


class TraitColumns(Measure):
    order = 6

    def results(self) -> Chunk:
        return {f"agent/{name}": values for name, values in self.batch.runs.traits.items()}
