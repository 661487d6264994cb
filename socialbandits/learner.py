"""A learner for use outside any simulation."""

import json
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from socialbandits.core.fingerprints import Unidentifiable, fingerprint
from socialbandits.core.introspection import is_ours
from socialbandits.core.randomness import run_key
from socialbandits.errors import InputError, require, unknown
from socialbandits.migrations.learners import describes_in_format_1, upgraded
from socialbandits.policies import Policy
from socialbandits.policies.scripted import Replay
from socialbandits.world.drawn_values import drawn_values
from socialbandits.world.mind import Mind
from socialbandits.world.opening import Order, opening_order
from socialbandits.world.policy import check_policy_object, draws_of, for_agent
from socialbandits.world.reward_ranges import covers, shown
from socialbandits.world.setting import checked_seed

Arm = str | int
_FORMAT_VERSION = 3


class Learner:
    """Plays any policy outside a simulation, as for a robot that watches a person.

    In each round call `choose`, then `update`, then `observe`. Given the same rewards and
    observations, it chooses exactly as that agent of that run of a simulation does.

    Args:
        policy: How it chooses.
        arms: The arms' names, or how many there are.
        seed: Decides ties and any other random draw.
        run: The run whose draws it uses.
        agent: The number of the agent whose draws it uses.
        means: The true means, only for a policy that sees them.
        order: The order in which it first tries the arms: `"shuffled"` by the seed and the run,
            or as `"given"`, as agents do in a simulation whose means are drawn.

    Examples:
        >>> import socialbandits as sb
        >>> robot = sb.Learner(sb.TargetUCB(), ["left", "right"], order="given")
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
        order: Order = "shuffled",
    ) -> None:
        check_policy_object(policy)
        names: list[Any] = list(range(arms) if isinstance(arms, Integral) else arms)  # type: ignore[arg-type]
        self._arms = [int(name) if isinstance(name, Integral) else name for name in names]
        require(
            names and all(isinstance(name, str | int) for name in self._arms),
            "arms should be a count, or a list of names or whole numbers",
        )
        require(len(set(names)) == len(names), "two arms have the same name; rename one")
        require(
            len(means) == len(names) if means is not None else "true means" not in policy.sees(),
            f"{policy.kind} needs means, with one for each arm",
        )
        require(order in get_args(Order), f'order is {order!r}; use "shuffled" or "given"')
        self._order = order
        given = {"seed": seed, "run": run, "agent": agent}
        self._setup: dict[str, Any] = {k: checked_seed(value, k) for k, value in given.items()}
        self._setup["means"] = None if means is None else [float(mean) for mean in means]
        key = run_key(self._setup["seed"], self._setup["run"])
        self._policy = policy  # as it was given, with any draws
        policy = _with_numbers(policy, key, self._setup["agent"])
        policy.check_fit(len(names), None)
        self._mind = Mind(policy, len(names), key, self._setup["agent"])
        (opening,) = opening_order([key], len(names), len(names), order == "shuffled")
        self._mind.opening = tuple(opening.tolist())
        self._mind.true_mean = self._setup["means"] or ()
        self._observed = 0  # its mind's round at the latest `observe`
        self._choice: int | None = None  # in this round, if it was asked

    def choose(self) -> Arm:
        """Pick the arm to play now. Asking again before `update` gives the same answer.

        Returns:
            The arm's name, or its number if the arms have no names.
        """
        if self._choice is None:
            self._choice = self._mind.choose()
        return self._arms[self._choice]

    def update(self, arm: Arm, reward: float) -> None:
        """Learn from the reward of the arm that was played. This ends the round.

        Args:
            arm: The arm that was played, which need not be the one that `choose` gave.
            reward: What it paid, within the range that the policy needs or assumes: often [0, 1].
        """
        self._mind.update(self._number(arm), self._checked(reward))
        self._mind.see_nobody()  # until `observe` says otherwise
        self._choice = None

    def observe(self, actions: Iterable[Arm] | Arm, rewards: Iterable[float] | None = None) -> None:
        """Count the arm that each neighbour has just played, after `update`. Skip it if none was
        seen.

        Args:
            actions: One arm for each neighbour; their number must not change.
            rewards: Their rewards, only for a policy that sees them.
        """
        require(
            self._mind.t > 1 and self._choice is None,
            "observe must come straight after update; call choose, update, then observe",
        )
        seen: Any = [actions] if isinstance(actions, str | Integral) else actions
        if isinstance(seen, Mapping):
            rewards = [rewards[name] for name in seen] if isinstance(rewards, Mapping) else rewards
            seen = seen.values()
        require(not isinstance(rewards, Mapping), "give actions and rewards in the same form")
        numbers, mind = [self._number(arm) for arm in seen], self._mind
        earned = [self._checked(reward) for reward in (() if rewards is None else rewards)]
        require(
            mind.neighbours in (0, len(numbers)),
            f"{len(numbers)} actions were given, and {mind.neighbours} before; "
            "give one for each neighbour",
        )
        require(
            self._observed != mind.t,
            "this round was already observed; pass all neighbours' actions in one call",
        )
        pooling = "rewards" in mind.policy.sees()
        require(
            not pooling or len(earned) == len(numbers),
            f"{mind.policy.kind} needs each neighbour's reward",
        )
        mind.watch(len(numbers))
        mind.observe(numbers, rewards=earned if pooling else ())
        self._observed = mind.t

    def to_json(self) -> str:
        """Save all of the learner's state.

        Returns:
            JSON text, from which `from_json` resumes exactly.
        """
        saved = {
            "format_version": _FORMAT_VERSION,
            "policy": _table_of(self._policy),
            "arms": self._arms,
            "setup": self._setup,
            "order": self._order,
            "state": self._mind.state(),
            "observed": self._observed,
            "is_early": False,  # format 3 has this key, and earlier releases need it
            "choice": self._choice,
        }
        return json.dumps(saved)

    @classmethod
    def from_json(cls, text: str, policy: Policy | None = None) -> "Learner":
        """Resume a saved learner. No code is loaded from the text.

        Args:
            text: The output of `to_json`.
            policy: The policy that it was saved with, if that is your own.

        Returns:
            The learner, as it was when it was saved.
        """
        try:
            saved = json.loads(text)
            require(
                saved["format_version"] <= _FORMAT_VERSION,
                "this learner was saved by a newer socialbandits; upgrade",
            )
            saved = upgraded(saved)
            table = dict(saved["policy"])
            if policy is None:
                kind = table.pop("kind")
                require(not kind.startswith("python:"), f"pass your {kind[7:]} as policy")
                policy = Policy.of_kind(kind).from_table(table)
            else:
                own = _table_of(policy)
                require(
                    table == own or describes_in_format_1(table, own, policy),
                    f"the learner was saved with the policy {table}; pass that one",
                )
            learner = cls(policy, saved["arms"], **saved["setup"], order=saved["order"])
            learner._observed, learner._choice = saved["observed"], saved["choice"]
            learner._mind.restore(saved["state"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"this is not the output of Learner.to_json ({error!r})") from None
        return learner

    def _number(self, arm: Arm) -> int:
        """Return an arm's number from its name, or raise `InputError`."""
        if arm not in self._arms:
            raise unknown("arm", arm, map(str, self._arms))
        return self._arms.index(arm)

    def _checked(self, reward: Any) -> float:
        """Return a reward as a float, or raise `InputError` if the policy cannot take it."""
        number = reward.item() if hasattr(reward, "item") else reward
        ends = self._policy.needs_range or self._policy.assumes_range
        require(
            isinstance(number, Real) and isfinite(number) and covers(ends, (float(number),) * 2),
            f"the reward is {reward!r}; it should "
            + (f"lie in {shown(ends)}" if ends else "be a number"),
        )
        return float(number)


def _with_numbers(policy: Policy, key: int, agent: int) -> Policy:
    """Return the policy with its draws made, as they are for that agent of a simulation."""
    own = {}
    for name, draw in draws_of(policy).items():
        require(draw.draw, f"a Learner has no node to read policy.{name} from; give a number")
        own[name] = drawn_values(draw, name, np.array([key]), np.array([agent])).item()
    return for_agent(policy, own)


def _table_of(policy: Policy) -> dict[str, Any]:
    """Return the policy's kind and parameters in a form that JSON can hold."""
    if type(policy) is Replay:
        return {"kind": "replay", "actions": list(policy.script)}  # so that no file is needed
    table = policy.to_table()
    if not is_ours(type(policy)):
        others = policy.other_attributes()
        table |= {name: value for name, value in others.items() if not name.startswith("_")}
    return {name: _as_json(value) for name, value in table.items()}


def _as_json(value: Any) -> Any:
    """Return a value as JSON would restore it; failing that, its fingerprint or its type's name."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        try:
            return fingerprint(value)
        except Unidentifiable:
            return type(value).__name__
