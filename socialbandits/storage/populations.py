"""A fitted population as a scenario file, for the user to run and to change."""

from textwrap import fill

import tomli_w

from socialbandits.core.code import is_ours
from socialbandits.fitting.candidates import Candidate
from socialbandits.storage.scenarios import place_of
from socialbandits.world.arms import Bandit
from socialbandits.world.policy import Policy
from socialbandits.world.softening import SOFT

_AGENTS, _RUNS = 20, 200


def population_files(
    name: str, note: str, candidate: Candidate, policy: Policy, bandit: Bandit, rounds: int
) -> dict[str, bytes]:
    """With a copy of any file that defines the policy; nothing if no file could name it."""
    table, files = policy.to_table(), {}
    if candidate.source:
        source, class_name = candidate.source
        files[place_of(source)] = source.data
        soft = SOFT * (type(policy) is not type(candidate.as_given))
        table["kind"] = f"{place_of(source)}:{soft}{class_name}"
    elif not is_ours(type(policy)):
        return {}
    networks = [
        {"kind": "alone"},
        *({"kind": kind, "agents": _AGENTS} for kind in ("loop", "clique")),
    ]
    scenario = {"title": f"People fitted as {candidate.label}", "rounds": rounds, "runs": _RUNS}
    scenario |= {"bandit": bandit.to_table(), "sweep": {"network": networks}}
    scenario["condition"] = [{"name": candidate.label, "policy": table}]
    comment = fill(note, 98, initial_indent="# ", subsequent_indent="# ")
    return {name: f"{comment}\n{tomli_w.dumps(scenario)}".encode(), **files}
