"""The command `influence`."""

from pathlib import Path
from typing import Any

from socialbandits.errors import notify, require
from socialbandits.options import Playing, Text, Whole
from socialbandits.options.files import (
    ContactFlags,
    GraphFlags,
    TextFlags,
    network_of,
    reading,
)


def influence(
    file: str,
    /,
    *,
    condition: Text | None = None,
    arm: str = "worst",
    sample: Whole = 100,
    runs: Whole = 200,
    how: Playing | None = None,
    of_graph: GraphFlags | None = None,
    of_contacts: ContactFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Rank agents by how much one of them, made stubborn, sways the rest.

    Args:
        file: A scenario, or a file of edges or contacts for Target-UCB on 10 arms.
        condition: Its name; by default the first with a network.
        arm: Where the agent is forced: worst or best.
        sample: The most agents to try.
        runs: The number of runs.
    """
    from socialbandits.analyses.influence.analysis import influence

    how, scenario = how or Playing(), _scenario_for(file, reading(of_graph, of_contacts, of_text))
    asked: Any = {"condition": condition, "arm": arm, "sample": sample, "runs": runs}
    with how.into(f"{Path(file).stem}-influence"):
        print(influence(scenario, **asked, **vars(how), progress=True))


def _scenario_for(file: str, how_to_read: dict[str, Any]) -> Any:
    """Return a scenario as it is, or for a graph file one in which Target-UCB plays on it."""
    path = Path(file)
    if path.suffix.lower() == ".toml" or not (path.suffix or path.is_file()):
        names = ", ".join(how_to_read)
        require(not how_to_read, f"with a scenario, set {names} in its network table")
        return file
    notify("the agents play Target-UCB on 10 uniform arms; a scenario can say otherwise")
    network = network_of(file, how_to_read)
    condition = {"name": path.name, "policy": "target-ucb", "network": network}
    return {"bandit": {"arms": 10}, "condition": [condition]}
