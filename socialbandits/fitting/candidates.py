"""A policy as it is fitted: in a form that states probabilities, with bounds on its parameters."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, isfinite
from numbers import Real
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from socialbandits.core.input_files import InputFile, read_file, reading_once
from socialbandits.errors import InputError, located, require, unknown
from socialbandits.fitting.games import Games
from socialbandits.scenario.tables import build
from socialbandits.scenario.user_code import split_reference
from socialbandits.world.draws import Draw
from socialbandits.world.hooks import check_hook, inputs_of
from socialbandits.world.inputs import sources_of
from socialbandits.world.policy import (
    Policy,
    Range,
    check_policy_object,
    draws_of,
    for_agent,
    states_probabilities,
)
from socialbandits.world.ranges import covers, shown
from socialbandits.world.softening import can_be_softened, softened
from socialbandits.world.weights import NO_POOLING

_OF_REWARDS = {"wins", "mean", "watched_wins", "reward"}
_WIDEST_BY_ANNOTATION = 1000
_WITHOUT_REWARDS = ". Without them, only chance and greedy-follower can be fitted"
_STATE_THEM = (
    "give it a method probability(self, arm, …) that returns the chance of playing an arm, or a "
    "score that draws no random number"
)


@dataclass(frozen=True)
class Candidate:
    label: str
    policy: Policy  # its free parameters are at their first start
    free: dict[str, Range]
    as_given: Policy  # before it was softened
    source: tuple[InputFile, str] | None = None  # the file and the name in it, if it was given so

    @property
    def with_draws(self) -> Any:
        """The policy as agents who differ would play it."""
        draws = {name: Draw("uniform", low=a, high=b) for name, (a, b) in self.free.items()}
        policy: Any = self.policy
        return replace(policy, **draws) if draws else policy

    def at(self, values: Sequence[float] | np.ndarray) -> Policy:
        return for_agent(self.with_draws, dict(zip(self.free, values, strict=True)))

    @property
    def numbers(self) -> list[str]:
        """Its parameters that get a column: the free ones, and other numbers."""
        values = {
            field.name: getattr(self.policy, field.name) for field in self.policy.parameters()
        }
        return [name for name, value in values.items() if type(value) in (int, float)]


def fitting_hooks(owner: type[Policy]) -> list[str]:
    """A `prepare` that draws can serve only the score, and a fit has no use for that."""
    prepares = "key" not in inputs_of(owner, "prepare")
    hooks = [*(["prepare"] if prepares else []), "probability", "learn"]
    return [hook for hook in hooks if hasattr(owner, hook)]


def candidates_of(
    policies: Any,
    fixed: Mapping[str, float],
    bounds: Mapping[str, Any],
    as_they_are: bool = False,
) -> tuple[list[Candidate], list[str]]:
    """With notices. A key of `fixed` or `bounds` is a parameter, or else label.parameter."""
    found: list[Candidate] = []
    notices, known = [], []
    for label, given in _labelled(policies):
        with reading_once():  # so the file that is kept is the one that ran
            as_given, reference = _as_policy(given), split_reference(given)
            source = reference and (read_file(Path(reference[0])), reference[1])
        label = label or as_given.kind
        require(
            label not in [each.label for each in found],
            f'two policies are called "{label}"; give them as a dict, by names of your own',
        )
        with located(f'policy "{label}"'):
            policy = stating_probabilities(as_given)
            names = [field.name for field in policy.parameters()]
            known += [*names, *(f"{label}.{name}" for name in names)]
            own_fixed, own_bounds = (_own(each, label, names) for each in (fixed, bounds))
            policy, free, held = (
                (policy, {}, []) if as_they_are else _bounded(policy, own_fixed, own_bounds)
            )
        found.append(Candidate(label, policy, free, as_given, source))
        notices += [
            f"{label}.{name} has no bounds, so it is not fitted and stays at "
            f"{getattr(policy, name):g}; give it bounds, or fit_bounds on the class"
            for name in held
        ]
    for key in (*fixed, *bounds):
        if key not in known:
            raise unknown(
                "parameter", key, [name for name in known if ("." in name) == ("." in key)]
            )
    return found, notices


def _labelled(policies: Any) -> list[tuple[str, Any]]:
    if isinstance(policies, Mapping) and not isinstance(policies.get("kind"), str):
        pairs = [(str(label), each) for label, each in policies.items()]
    else:
        pairs = [
            ("", each) for each in (policies if isinstance(policies, list | tuple) else [policies])
        ]
    require(pairs, "no policy is given; name one such as q-learner, conformist or target-ucb")
    return pairs


def _as_policy(given: Any) -> Policy:
    if isinstance(given, str | Mapping):
        return build("policy", given)
    if isinstance(given, type) and issubclass(given, Policy):
        return given.from_table({})
    require(isinstance(given, Policy), f"the policy is {given!r}; give a name such as q-learner")
    return given


def stating_probabilities(policy: Policy) -> Policy:
    """The policy itself, or its soft form; or else an error that says how it could be fitted."""
    owner: Any = type(policy)
    require(
        not draws_of(policy), "a fit finds each person's numbers, so give numbers and not draws"
    )
    check_policy_object(policy)
    is_stated = states_probabilities(owner)
    if not is_stated and not can_be_softened(owner):
        how = "only names the arm" if hasattr(owner, "choose") else "draws random numbers to choose"
        raise InputError(f"it {how}, so the chance of a choice is not known; {_STATE_THEM}")
    stating = softened(policy) if can_be_softened(owner) else policy
    owner = type(stating)
    check_hook(stating, "probability")
    asked = {name for hook in fitting_hooks(owner) for name in inputs_of(owner, hook)}
    require("true_mean" not in asked, "it is told the true means, which people are not")
    require(
        "key" not in asked, "its learn draws random numbers, which no recording holds; drop key"
    )
    require(
        "prepared" not in asked or "prepare" in fitting_hooks(owner),
        "its probability asks for prepared, which is drawn at random; average over that draw",
    )
    return stating


def _own(options: Mapping[str, Any], label: str, names: list[str]) -> dict[str, Any]:
    keys = [(name, key) for name in names for key in (name, f"{label}.{name}")]
    return {name: options[key] for name, key in keys if key in options}


def _bounded(
    policy: Any, fixed: dict[str, float], bounds: dict[str, Range]
) -> tuple[Policy, dict[str, Range], list[str]]:
    """The policy at its start, its free parameters, and those that lack bounds."""
    reals, usual = dict(_real_parameters(policy)), dict(policy.fit_bounds)
    for name in usual.keys() - {field.name for field in policy.parameters()}:
        raise InputError(f"fit_bounds names {name}, which is not among its parameters")
    for name in (*bounds, *(x for x in usual if x not in fixed and getattr(policy, x) is not None)):
        require(name in reals, f"{name} is not declared as a float, so it can only be fixed")
    for name in bounds:
        require(name not in fixed, f"{name} is both fixed and bounded; choose one")
    for name, value in fixed.items():
        require(not isinstance(value, Draw | Mapping), f"fix {name} at one number for all")
    free, held, start = {}, [], dict(fixed)
    for name in (name for name in reals if name not in fixed):
        if (ends := bounds.get(name, usual.get(name, reals[name]))) is None:
            held.append(name)
            continue
        low, high = free[name] = _checked_bounds(name, ends)
        start[name] = min(max(getattr(policy, name), low), high)
    policy = replace(policy, **start) if start else policy
    for name, ends in free.items():
        with located(f"the bounds of {name}"):
            for end in ends:
                replace(policy, **{name: end})
    return policy, free, held


def _real_parameters(policy: Any) -> Iterator[tuple[str, Range | None]]:
    """Each with the bounds that its annotation gives, if it gives both."""
    hints = {field.name: float for field in policy.parameters() if field.type in (float, "float")}
    with suppress(NameError):  # a user's annotation that only a type checker can resolve
        hints = get_type_hints(type(policy), include_extras=True)
    for field in policy.parameters():
        hint = hints.get(field.name)
        limits = getattr(hint, "__metadata__", ())
        is_real = getattr(hint, "__origin__", hint) in (float, float | None, float | int)
        if is_real and getattr(policy, field.name) is not None:
            low = max((getattr(each, "ge", -inf) for each in limits), default=-inf)
            high = min((getattr(each, "le", inf) for each in limits), default=inf)
            yield field.name, (low, high) if high - low <= _WIDEST_BY_ANNOTATION else None


def _checked_bounds(name: str, ends: Any) -> Range:
    is_pair = isinstance(ends, tuple | list) and [isinstance(x, Real) for x in ends] == [True, True]
    require(
        is_pair and isfinite(ends[1] - ends[0]) and ends[0] < ends[1],
        f"the bounds of {name} are {ends!r}; give two finite numbers, the lower first",
    )
    return float(ends[0]), float(ends[1])


def check_suits(candidate: Candidate, games: Games) -> list[str]:
    """Raises unless the policy can be fitted to these games. Returns notices."""
    policy, name = candidate.policy, f'policy "{candidate.label}"'
    owner = type(policy)
    asked = {each for hook in fitting_hooks(owner) for each in inputs_of(owner, hook)}
    with located(name):
        policy.check_fit(games.arms, None)
    if "watched_wins" in asked:
        require(not any(s.weights for g in games.games for s in g.sights), f"{name}: {NO_POOLING}")
    if not (asked | sources_of(asked)) & _OF_REWARDS:
        return []
    games.check_has_rewards(name, _WITHOUT_REWARDS, of_all="watched_wins" in asked)
    ends = float(games.rewards.min()), float(games.rewards.max())
    rescale = f"the recording's are in {shown(ends)}; rescale them (--reward-scale)"
    if policy.needs_range:
        needs = f"{name} needs rewards in {shown(policy.needs_range)}"
        require(covers(policy.needs_range, ends), f"{needs}, and {rescale}")
    if not covers(policy.assumes_range, ends):
        return [f"{name} assumes rewards in {shown(policy.assumes_range)}, and {rescale}"]
    if not 0.1 <= max(map(abs, ends)) <= 10:
        return [f"the usual bounds suit rewards of about 1, and {rescale}"]
    return []
