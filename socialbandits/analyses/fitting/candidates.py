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
from socialbandits.policies.baselines import Chance
from socialbandits.scenario.building import build
from socialbandits.scenario.user_code import split_reference
from socialbandits.world.draws import Draw
from socialbandits.world.hook_inputs import INPUTS, sources_of
from socialbandits.world.hooks import check_hook, inputs_of
from socialbandits.world.policy import (
    Policy,
    Range,
    check_policy_object,
    draws_of,
    for_agent,
    states_probabilities,
)
from socialbandits.world.soft_policies import needs_softening, softened

_OF_REWARDS = {"wins", "mean", "watched_wins", "reward"}
_OF_THE_NETWORK = {"degree", "neighbours"}
_WIDEST_BY_ANNOTATION = 1000
_STATE_THEM = (
    "give it a method probability(self, arm, …) that returns the chance of playing an arm, or a "
    "score that draws no random number"
)


@dataclass(frozen=True)
class Candidate:
    """A policy as it is fitted: in a form that states probabilities, with its free parameters."""

    label: str
    policy: Policy  # its free parameters are at their first start
    free: dict[str, Range]
    as_given: Policy  # before it was softened
    source: tuple[InputFile, str] | None = None  # the file and the name in it, if it was given so
    given: frozenset[str] = frozenset()  # the parameters that the user fixed or bounded

    @property
    def inputs(self) -> set[str]:
        """Return the names of the inputs that its hooks are told in a fit."""
        return _inputs_of(self.policy)

    @property
    def learns_from_rewards(self) -> bool:
        return bool(self.inputs & _OF_REWARDS)

    @property
    def keeps_unit_of_search(self) -> bool:
        """Return whether its parameters cannot be restated for rewards in another unit."""
        return self.learns_from_rewards and self.policy.reward_powers is None

    @property
    def is_social(self) -> bool:
        """Return whether it is told anything of others."""
        return any(INPUTS[name].reveals or name in _OF_THE_NETWORK for name in self.inputs)

    def for_the_search(self, unit: float) -> "Candidate":
        """Return it for rewards ÷ `unit`. The usual bounds and starts are for those already."""
        held = [name for name in self.numbers if name not in self.free]
        return self._rescaled([*held, *self.given], 1 / unit)

    def for_the_recording(self, unit: float) -> "Candidate":
        """Return the reverse of `for_the_search`, with every parameter in the recording's unit."""
        return self._rescaled(self.numbers, unit)

    def rescale(self, values: np.ndarray, factor: float) -> np.ndarray:
        """Return the free parameters, along the first axis, for rewards × `factor`."""
        each = zip(self.free, values, strict=True)
        return np.reshape([self.policy._rescaled(*x, factor) for x in each], values.shape)

    def _rescaled(self, names: Sequence[str], factor: float) -> "Candidate":
        """Return it with the named parameters and their bounds restated for rewards × `factor`."""
        policy: Any = self.policy
        if factor == 1 or policy.reward_powers is None:
            return self
        free = {
            name: tuple(policy._rescaled(name, end, factor) for end in ends)
            if name in names
            else ends
            for name, ends in self.free.items()
        }
        values = {name: policy._rescaled(name, getattr(policy, name), factor) for name in names}
        return replace(self, policy=replace(policy, **values) if values else policy, free=free)

    @property
    def with_draws(self) -> Any:
        """Return the policy as agents who differ would play it."""
        draws = {name: Draw("uniform", low=a, high=b) for name, (a, b) in self.free.items()}
        policy: Any = self.policy
        return replace(policy, **draws) if draws else policy

    def at(self, values: Sequence[float] | np.ndarray) -> Policy:
        """Return the policy with its free parameters set to these values."""
        return for_agent(self.with_draws, dict(zip(self.free, values, strict=True)))

    @property
    def numbers(self) -> list[str]:
        """Return the names of its numeric parameters, free or not, which each get a column."""
        values = {
            field.name: getattr(self.policy, field.name) for field in self.policy.parameters()
        }
        return [name for name, value in values.items() if type(value) in (int, float)]


def fitting_hooks(owner: type[Policy]) -> list[str]:
    """Return the names of the hooks that a fit calls.

    A `prepare` that draws can serve only the score, and a fit has no use for that.
    """
    prepares = "key" not in inputs_of(owner, "prepare")
    hooks = [*(["prepare"] if prepares else []), owner._states_by(), "learn"]
    return [hook for hook in hooks if hasattr(owner, hook)]


def _inputs_of(policy: Policy) -> set[str]:
    """Return what its hooks are told in a fit, and what that is worked out from."""
    owner = type(policy)
    asked = {name for hook in fitting_hooks(owner) for name in inputs_of(owner, hook)}
    return asked | sources_of(asked)


def candidates_of(
    policies: Any,
    fixed: Mapping[str, float],
    bounds: Mapping[str, Any],
    as_they_are: bool = False,
) -> tuple[list[Candidate], list[str]]:
    """Return the policies made ready for fitting, and notices.

    A key of `fixed` or `bounds` is a parameter, or else label.parameter.
    """
    stated = _stated(policies)
    # Copying is noisy, so it would otherwise get the credit for choices that are merely random.
    with_lapses = len(stated) > 1 and any(each.is_social for each in stated)
    found, notices, known = [], [], []
    for each in stated:
        label = each.label
        with located(f'policy "{label}"'):
            policy = _with_lapses(each.policy) if with_lapses else each.policy
            names = [field.name for field in policy.parameters()]
            known += [*names, *(f"{label}.{name}" for name in names)]
            own_fixed, own_bounds = (_own(each, label, names) for each in (fixed, bounds))
            policy, free, held = (
                (policy, {}, []) if as_they_are else _bounded(policy, own_fixed, own_bounds)
            )
        found.append(
            replace(each, policy=policy, free=free, given=frozenset({*own_bounds, *own_fixed}))
        )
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


def _stated(policies: Any) -> list[Candidate]:
    """Return each policy in a form that states probabilities, with nothing free yet."""
    found: list[Candidate] = []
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
            found.append(Candidate(label, stating_probabilities(as_given), {}, as_given, source))
    return found


def _with_lapses(policy: Policy) -> Policy:
    """Return the policy in a form that sometimes chooses at random, if it is not one already."""
    return policy if hasattr(policy, "lapse") or isinstance(policy, Chance) else softened(policy)


def _labelled(policies: Any) -> list[tuple[str, Any]]:
    """Return each given policy with the user's name for it, or "" if it has none."""
    if isinstance(policies, Mapping) and not isinstance(policies.get("kind"), str):
        pairs = [(str(label), each) for label, each in policies.items()]
    else:
        pairs = [
            ("", each) for each in (policies if isinstance(policies, list | tuple) else [policies])
        ]
    require(pairs, "no policy is given; name one such as q-learner, conformist or target-ucb")
    return pairs


def _as_policy(given: Any) -> Policy:
    """Return a policy, given its name, its table, its class or itself."""
    if isinstance(given, str | Mapping):
        return build("policy", given)
    if isinstance(given, type) and issubclass(given, Policy):
        return given.from_table({})
    require(isinstance(given, Policy), f"the policy is {given!r}; give a name such as q-learner")
    return given


def stating_probabilities(policy: Policy) -> Policy:
    """Return the policy, or its soft form if it needs one to state probabilities.

    Raise `InputError` if it cannot be fitted.
    """
    owner: Any = type(policy)
    require(
        not draws_of(policy), "a fit finds each person's numbers, so give numbers and not draws"
    )
    check_policy_object(policy)
    is_stated = states_probabilities(owner)
    if not is_stated and not needs_softening(owner):
        how = "only names the arm" if hasattr(owner, "choose") else "draws random numbers to choose"
        raise InputError(f"it {how}, so the chance of a choice is not known; {_STATE_THEM}")
    stating = softened(policy) if needs_softening(owner) else policy
    owner = type(stating)
    check_hook(stating, stating._states_by())
    asked = _inputs_of(stating)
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
    """Return those of the options that apply to one policy, by parameter."""
    keys = [(name, key) for name in names for key in (name, f"{label}.{name}")]
    return {name: options[key] for name, key in keys if key in options}


def _bounded(
    policy: Any, fixed: dict[str, float], bounds: dict[str, Range]
) -> tuple[Policy, dict[str, Range], list[str]]:
    """Return the policy at its start, its free parameters' bounds, and those that lack bounds."""
    reals, usual = dict(_real_parameters(policy)), dict(policy.fit_bounds)
    for key in ("fit_bounds", "reward_powers"):
        for name in {*(getattr(policy, key) or ())} - {field.name for field in policy.parameters()}:
            raise InputError(f"{key} names {name}, which is not among its parameters")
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
    """Yield each float parameter's name, with its annotation's bounds if it has both."""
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
    """Return bounds as two floats, or raise `InputError` if they are not a range."""
    is_pair = isinstance(ends, tuple | list) and [isinstance(x, Real) for x in ends] == [True, True]
    require(
        is_pair and isfinite(ends[1] - ends[0]) and ends[0] < ends[1],
        f"the bounds of {name} are {ends!r}; give two finite numbers, the lower first",
    )
    return float(ends[0]), float(ends[1])
