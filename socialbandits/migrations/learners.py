"""Upgrades a `Learner` that an earlier release saved."""

from typing import Any

from socialbandits.errors import notify
from socialbandits.world.policy import Policy

Saved = dict[str, Any]


def upgraded(saved: Saved) -> Saved:
    """Return a saved learner in the current format."""
    if saved["format_version"] == 1:
        saved = _from_format_1(saved)
    if saved["format_version"] < 3:
        saved = saved | {"order": "given"}
    if saved["is_early"] and saved["observed"] == saved["state"]["t"]:
        notify(
            "this learner was saved between observe and update. What it saw is in its counts, so "
            "skip observe after the next update; watched_last is then 0 for one round"
        )
    return saved


def _from_format_1(saved: Saved) -> Saved:
    """Return it with the keys that format 1 lacks, and without a stale `watched_last`."""
    state, observed = dict(saved["state"]), saved["observed"]
    # Only a learner who observed before it updated has an observation for every round so far.
    is_early = observed > 0 and sum(state["watched"]) == observed * state["neighbours"]
    used_in = observed + 1 if is_early else observed  # the round whose choice it serves
    if used_in < state["t"]:
        state["watched_last"] = [0] * len(state["watched_last"])
    return saved | {"state": state, "is_early": is_early, "choice": None}


def describes_in_format_1(table: Saved, current: Saved, policy: Policy) -> bool:
    """Return whether format 1 saved the policy as `table`, where it is saved today as `current`.

    That format held only the parameters, and took any policy with a `script` for a replay.
    """
    if table["kind"] == "replay" and hasattr(policy, "script"):
        return table["actions"] == list(policy.script)
    return table == {name: current[name] for name in policy.to_table() if name in current}
