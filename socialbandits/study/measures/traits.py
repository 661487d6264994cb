"""Each agent's traits and drawn parameters, as columns of the agents' table."""

from socialbandits.running.stores import Chunk
from socialbandits.study.measures.base import Measure


class TraitColumns(Measure):
    """Reports each agent's traits and drawn parameters in the agents' table."""

    order = 6

    def results(self) -> Chunk:
        """Return every trait and drawn parameter, as [run, agent]."""
        return {f"agent/{name}": values for name, values in self.batch.traits().items()}
