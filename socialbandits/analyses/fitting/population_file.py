"""A fitted population as a scenario file, for the user to run and to change."""

from textwrap import fill
from typing import Any

import tomli_w

from socialbandits.analyses.fitting.candidates import Candidate
from socialbandits.core.folder_paths import place_of
from socialbandits.core.introspection import is_ours
from socialbandits.world.bandit import Bandit
from socialbandits.world.policy import Policy
from socialbandits.world.soft_policies import SOFT

_RUNS = 200
_NETWORKS = [{"kind": "alone"}, {"kind": "loop", "agents": 20}, {"kind": "clique", "agents": 20}]
_NOTE = "The arms are like those of the longest game. Change them and the networks as you like."


def can_be_named(candidate: Candidate) -> bool:
    """Return whether a scenario file can name the policy: it is built in, or lies in a file."""
    return bool(candidate.source) or is_ours(type(candidate.policy))


def population_files(
    name: str, candidate: Candidate, policy: Policy, notices: list[str], bandit: Bandit, rounds: int
) -> dict[str, bytes]:
    """Return a scenario that plays the population, and any file that defines its policy."""
    table, files = policy.to_table(), {}
    if candidate.source:
        source, class_name = candidate.source
        files[place_of(source)] = source.data
        soft = "" if type(policy) is type(candidate.as_given) else SOFT
        table["kind"] = f"{place_of(source)}:{soft}{class_name}"
    scenario: dict[str, Any] = {
        "title": f"People fitted as {candidate.label}",
        "rounds": rounds,
        "runs": _RUNS,
        "bandit": bandit.to_table(),
        "sweep": {"network": _NETWORKS},
        "condition": [{"name": candidate.label, "policy": table}],
    }
    note = " ".join([_NOTE, *(f"Note that {notice}." for notice in notices)])
    comment = fill(note, 98, initial_indent="# ", subsequent_indent="# ")
    return {name: f"{comment}\n{tomli_w.dumps(scenario)}".encode(), **files}
