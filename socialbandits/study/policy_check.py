"""Tells a policy's author whether both engines agree on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.policies.ucb import TargetUCB
from socialbandits.scenario.study import Condition, Size
from socialbandits.study.simulation.engine_choice import choose_engine
from socialbandits.study.simulation.replay import Replayed
from socialbandits.world.bandit_kinds import Bernoulli, Beta
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.rewiring_rules import Rule
from socialbandits.world.setting import Setting

_NETWORKS = {
    "a lone agent": None,
    "a star": {"kind": "star", "agents": 6},
    "a clique": {"kind": "clique", "agents": 4},
    "a directed graph": {"kind": "random-out", "agents": 8, "watch": 2},
}


@dataclass(frozen=True)
class PolicyCheck:
    """Holds the verdict of `check_policy`: true if the engines agree, and printed as a message."""

    agree: bool
    message: str

    def __bool__(self) -> bool:
        return self.agree

    def __repr__(self) -> str:
        return self.message


def check_policy(
    policy: Policy | Rule,
    *,
    arms: int = 4,
    rounds: int = 200,
    traits: Mapping[str, Any] | None = None,
) -> PolicyCheck:
    """Play a policy, or a rewiring rule, on both engines and compare every action.

    Args:
        policy: Your `Policy` or `Rule`.
        arms: How many arms to try it on.
        rounds: How many rounds to play in each of several small settings.
        traits: The traits that its hooks ask for, as you would give them to `simulate`.

    Returns:
        An object that is true if they agree, and prints what was found.

    Raises:
        InputError: If a hook fails, returns NaN or cannot be repeated.

    Examples:
        >>> import socialbandits as sb
        >>> sb.check_policy(sb.UCB(), rounds=20)
        Both engines agree on ucb, action for action, in 8 settings.
    """
    trials, traits = 0, dict(traits or {})
    for name, network in _NETWORKS.items():
        for bandit in (Bernoulli(arms=arms), Beta(arms=arms)):
            if not isinstance(policy, Rule):
                setting = Setting(as_network(network), bandit, policy, traits=traits)
            elif network:
                rewiring = Rewiring(policy, every=2, one_way=True)
                setting = Setting(
                    as_network(network), bandit, TargetUCB(), (), rewiring, traits=traits
                )
            else:
                continue
            condition = Condition(name, setting, Size(rounds, 1))
            engine, reason = choose_engine(condition, None)
            expected = Replayed(condition, 0, "mesa").actions
            if engine != "compiled":
                return PolicyCheck(False, str(reason))
            differences = np.argwhere(Replayed(condition, 0, engine).actions != expected)
            if len(differences):
                round_, agent = differences[0]
                return PolicyCheck(
                    False,
                    f"The engines disagree on {policy.kind}: on {name} with {bandit.kind} arms, "
                    f"agent {agent} in round {round_ + 1}. Look for state kept "
                    "outside memory, integers past 64 bits, or sum() over floats.",
                )
            trials += 1
    return PolicyCheck(
        True, f"Both engines agree on {policy.kind}, action for action, in {trials} settings."
    )
