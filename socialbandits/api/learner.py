"""A learner for use outside any simulation."""

import json
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from socialbandits.errors import InputError, require, unknown
from socialbandits.policies import Policy
from socialbandits.policies.contract import check_policy_object
from socialbandits.policies.mind import Mind
from socialbandits.randomness import run_key
from socialbandits.setting import checked_seed

Arm = str | int
_FORMAT_VERSION = 1
_STATE = (
    *("t", "plays", "wins", "mean", "watched", "watched_last", "watched_wins"),
    *("degree", "neighbours", "memory"),
)


class Learner:
    """One agent with any policy, such as a robot that watches a person.

    In each round call `choose`, then `update`, then `observe`. Given the same rewards and
    sights, it chooses exactly as that agent of that run of a simulation does.

    Args:
        policy: How it chooses.
        arms: The arms' names, or how many there are.
        seed: Decides ties and any other random draw.
        run: The run whose draws it uses.
        agent: The number of the agent whose draws it uses.
        means: The true means, only for a policy that sees them.

    Examples:
        >>> import socialbandits as sb
        >>> robot = sb.Learner(sb.TargetUCB(), ["left", "right"])
        >>> robot.choose()
        'left'
        >>> robot.update("left", 1.0)
        >>> robot.observe(["right"])
        >>> sb.Learner.from_json(robot.to_json()).choose()
        'right'
    """

    def __init__(
        self,
        policy: Policy,
        arms: int | Sequence[Arm],
        *,
        seed: int = 0,
        run: int = 0,
        agent: int = 0,
        means: Sequence[float] | None = None,
    ) -> None:
        check_policy_object(policy)
        names: list[Any] = list(range(arms) if isinstance(arms, Integral) else arms)  # type: ignore[arg-type]
        self._arms = [int(name) if isinstance(name, Integral) else name for name in names]
        require(
            names and all(isinstance(name, str | int) for name in self._arms),
            "arms should be a count, or a list of names or whole numbers",
        )
        require(len(set(names)) == len(names), "two arms have the same name; rename one")
        policy.check_fit(len(names), None)
        require(
            len(means) == len(names) if means is not None else "true means" not in policy.sees(),
            f"{policy.kind} needs means, with one for each arm",
        )
        given = {"seed": seed, "run": run, "agent": agent}
        self._setup: dict[str, Any] = {k: checked_seed(value, k) for k, value in given.items()}
        self._setup["means"] = None if means is None else [float(mean) for mean in means]
        key = run_key(self._setup["seed"], self._setup["run"])
        self._mind = Mind(policy, len(names), key, self._setup["agent"])
        self._mind.true_mean = self._setup["means"] or ()
        self._observed = 0

    def choose(self) -> Arm:
        """The arm to play now. Asking again before `update` gives the same answer."""
        return self._arms[self._mind.choose()]

    def update(self, arm: Arm, reward: float) -> None:
        """Take in the reward, in [0, 1], of the arm that was played. This ends the round."""
        self._mind.update(self._number(arm), _checked_reward(reward))

    def observe(self, actions: Iterable[Arm] | Arm, rewards: Iterable[float] | None = None) -> None:
        """See the arm that each neighbour has just played. Skip it if nobody was seen.

        Args:
            actions: One arm for each neighbour; their number must not change.
            rewards: Their rewards, only for a policy that sees them.
        """
        seen: Any = [actions] if isinstance(actions, str | Integral) else actions
        if isinstance(seen, Mapping):
            rewards = [rewards[name] for name in seen] if isinstance(rewards, Mapping) else rewards
            seen = seen.values()
        require(not isinstance(rewards, Mapping), "give actions and rewards in the same form")
        numbers, mind = [self._number(arm) for arm in seen], self._mind
        earned = [_checked_reward(reward) for reward in (() if rewards is None else rewards)]
        require(
            mind.neighbours in (0, len(numbers)),
            f"{len(numbers)} actions were given, and {mind.neighbours} before; "
            "give one for each neighbour",
        )
        require(
            self._observed != mind.t,
            "this round was already observed; pass all neighbours' actions in one call",
        )
        if "rewards" in mind.policy.sees():
            require(
                len(earned) == len(numbers), f"{mind.policy.kind} needs each neighbour's reward"
            )
            for number, reward in zip(numbers, earned, strict=True):
                mind.watched_wins[number] += reward
        mind.neighbours, mind.degree = len(numbers), float(len(numbers))
        mind.observe(numbers)
        self._observed = mind.t

    def to_json(self) -> str:
        """All of its state, from which `from_json` resumes exactly."""
        policy = self._mind.policy
        table = (
            {"kind": "replay", "actions": policy.script}
            if hasattr(policy, "script")
            else policy.to_table()
        )
        saved = {"format_version": _FORMAT_VERSION, "policy": table, "arms": self._arms}
        state = {name: getattr(self._mind, name) for name in _STATE}
        return json.dumps(
            saved | {"setup": self._setup, "state": state, "observed": self._observed}
        )

    @classmethod
    def from_json(cls, text: str, policy: Policy | None = None) -> "Learner":
        """Resume a saved learner. A policy of your own must be passed again; no code is loaded."""
        try:
            saved = json.loads(text)
            require(
                saved["format_version"] <= _FORMAT_VERSION,
                "this learner was saved by a newer socialbandits; upgrade",
            )
            table = dict(saved["policy"])
            if policy is None:
                kind = table.pop("kind")
                require(not kind.startswith("python:"), f"pass your {kind[7:]} as policy")
                policy = Policy.of_kind(kind).from_table(table)
            else:
                same = json.loads(json.dumps(policy.to_table())) == table
                require(same, f"the learner was saved with the policy {table}; pass that one")
            learner = cls(policy, saved["arms"], **saved["setup"])
            learner._observed = saved["observed"]
            for name in _STATE:
                fresh, value = getattr(learner._mind, name), saved["state"][name]
                if isinstance(fresh, list) and len(fresh) != len(value):
                    raise ValueError(f"{name} has the wrong length")
                setattr(learner._mind, name, value)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"this is not the output of Learner.to_json ({error!r})") from None
        return learner

    def _number(self, arm: Arm) -> int:
        if arm not in self._arms:
            raise unknown("arm", arm, map(str, self._arms))
        return self._arms.index(arm)


def _checked_reward(reward: Any) -> float:
    number = reward.item() if hasattr(reward, "item") else reward
    require(
        isinstance(number, Real) and 0 <= float(number) <= 1,
        f"the reward is {reward!r}; it should lie in [0, 1]",
    )
    return float(number)
