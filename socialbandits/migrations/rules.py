"""Restores the rules under which an earlier version played a stored study."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from socialbandits.core.components import parameter_values
from socialbandits.core.graph import natural_key
from socialbandits.migrations import Manifest
from socialbandits.migrations.input_files import as_it_was_read
from socialbandits.policies.scripted import with_drawn_rewards
from socialbandits.scenario.building import build
from socialbandits.scenario.keys import Table
from socialbandits.scenario.python_objects import PythonObject
from socialbandits.scenario.study import Condition
from socialbandits.world.policy import states_probabilities
from socialbandits.world.rewiring_rules import Agreement
from socialbandits.world.soft_policies import SOFT, soft_class

_RECORDED_REWARDS_SINCE = "1.6"  # before this version, `Replay` drew all its rewards


@dataclass(frozen=True)
class _AgreementOfFormat2(Agreement):
    """Values another by agreement as format 2 did, with an untried arm worth 0."""

    def worth(self, mean: Sequence[float], their_plays: Sequence[int], arms: int) -> float:  # type: ignore[override]
        """Return the other's plays, each valued at the agent's own mean for that arm."""
        total = 0.0
        for arm in range(arms):
            total += their_plays[arm] * mean[arm]
        return total


def as_it_was_played(condition: Condition, manifest: Manifest) -> Condition:
    """Return a stored condition under the rules of the version that played it."""
    if manifest["format_version"] < 4:
        setting = condition.setting.with_policies(_without_later_lapses)
        condition = replace(condition, setting=setting)
    if manifest["format_version"] >= 3:
        return condition
    setting, bandit = condition.setting, copy(condition.setting.bandit)
    if bandit.order == "shuffled":  # a user's own arms may have had a field of that name
        object.__setattr__(bandit, "order", "given")
    rewiring = setting.rewiring
    if rewiring and type(rewiring.rule) is Agreement:
        rewiring = replace(rewiring, rule=_AgreementOfFormat2())
    setting = replace(setting, bandit=bandit, rewiring=rewiring)
    version = manifest.get("versions", {}).get("socialbandits", "0")
    if natural_key(version) < natural_key(_RECORDED_REWARDS_SINCE):
        setting = setting.with_policies(with_drawn_rewards)
    return replace(condition, setting=setting)


def with_rewards_to_sweep(scenario: Table) -> Table:
    """Return a stored scenario in which a sweep that sets a replay's `rewards` finds that key."""
    conditions = scenario.get("condition", [])
    parts = (*conditions, *(group for each in conditions for group in each.get("group", ())))
    policies = (each.get("policy") for each in parts)
    replays = [x for x in policies if isinstance(x, dict) and x.get("kind") == "replay"]
    sweeps = [each.get("sweep") for each in (scenario, *conditions)]
    if "policy.rewards" in repr(sweeps) and not any("rewards" in each for each in replays):
        for each in replays:
            each["rewards"] = ""
    return scenario


def as_it_was_built(condition: Table, manifest: Manifest) -> Table:
    """Return `as_it_was_read` of a stored condition, whose replays may have `rewards = "drawn"`.

    `Replay` has no such key, so the table then holds the policy itself, paid by the bandit.
    """
    table, policy = dict(condition), condition.get("policy")
    if isinstance(policy, dict) and policy.get("kind") == "replay" and "rewards" in policy:
        others = {key: value for key, value in policy.items() if key != "rewards"}
        replay = build("policy", as_it_was_read({"policy": others}, manifest)["policy"])
        kind = PythonObject("replay")
        kind.part, kind.table = (
            with_drawn_rewards(replay) if policy["rewards"] == "drawn" else replay,
            {},
        )
        table["policy"] = {"kind": kind}
    if "group" in table:
        table["group"] = [as_it_was_built(group, manifest) for group in table["group"]]
    return as_it_was_read(table, manifest)


def _without_later_lapses(policy: Any) -> Any:
    """Return a soft policy as formats before 4 played it; any other policy is unchanged.

    If it stated its own probabilities, it had lapses only in its opening.
    """
    owner = type(policy).__base__
    if not (policy.kind.startswith(SOFT) and owner and states_probabilities(owner)):
        return policy
    former = type(owner.__name__, (owner,), {"_has_lapses": True, "__module__": owner.__module__})
    return soft_class(former)(**parameter_values(policy))
