"""The chance that a policy gives to each choice, from the very hooks by which it plays.

For a Q-learner, the compiled walk through one person's turns comes out like this:

    for turn in range(len(chosen)):
        if is_fitted[turn]:
            total += log(probability(self, read_only(memory), chosen[turn], arms[turn]))
        learn(self, memory, chosen[turn], rewards[turn])
"""

from collections.abc import Callable, Iterator
from math import inf, log, nan
from typing import Any

import numpy as np

from socialbandits.analyses.fitting.candidates import Candidate, fitting_hooks
from socialbandits.analyses.fitting.turns import Turns
from socialbandits.engine.hook_loops import scope
from socialbandits.engine.hooks import Compiled, NotCompilable, hook_table, not_compiled
from socialbandits.engine.parameters import Parameters
from socialbandits.errors import InputError, located
from socialbandits.jit.compiler import compile_source
from socialbandits.world.binder import Binder
from socialbandits.world.hook_inputs import Input, sources_of
from socialbandits.world.hooks import inputs_of
from socialbandits.world.mind import Mind
from socialbandits.world.policy import Policy

# From rows of free parameters to their log-likelihoods.
LogLikelihoods = Callable[[np.ndarray], np.ndarray]
ZERO = 1e-300  # a lesser chance has run out of range, and so is not exact

_SOURCE = """\
Parameters = namedtuple("Parameters", {names})

def entry(points, totals, table, chances, memory, hooks, chosen, rewards, is_fitted, {inputs}):
    row = 0
    for point in range(len(points)):
        self, total = Parameters({values}), 0.0
        for slot in range(len(memory)):
            memory[slot] = 0.0
        for turn in range(len(chosen)):
            prepared, arm = {prepare}, chosen[turn]
            {state_all}
            if is_fitted[turn]:
                total += floored_log({probability})
            for arm in range(table.shape[1]):
                table[turn, arm] = {probability}
            arm, reward = chosen[turn], rewards[turn]
            {learn}
        totals[point] = total
"""


def floored_log(chance: float) -> float:
    """Return the log of a probability, taking 0 as a tiny one; NaN if it is negative."""
    return log(chance if chance > ZERO else ZERO) if chance >= 0.0 else nan


def minds_through(policy: Policy, turns: Turns) -> Iterator[Mind]:
    """Yield a person's mind before each of their turns, played in Python and not yet prepared."""
    mind = Mind(policy, turns.inputs["plays"].shape[1], 0, 0)
    inputs = {name: values.tolist() for name, values in turns.inputs.items()}
    prepares = "prepare" in fitting_hooks(type(policy))
    for turn, move in enumerate(zip(turns.arm.tolist(), turns.reward.tolist(), strict=True)):
        for name, values in inputs.items():
            setattr(mind, name, values[turn])
        yield mind.preview()
        if prepares:
            mind.prepare()
        mind.update(*move)


def chances_in_python(policy: Policy, turns: Turns) -> np.ndarray:
    """Return the policy's probability of each arm in each turn, without compiling it."""
    prepares, chances = "prepare" in fitting_hooks(type(policy)), []
    for mind in minds_through(policy, turns):
        if prepares:
            mind.prepare()
        chances.append(mind.probabilities())
    return np.array(chances)


class Likelihood:
    """The probability of people's choices under one policy.

    It is compiled, or else runs in Python with a `notice` that says why.
    """

    def __init__(self, candidate: Candidate, example: Turns) -> None:
        self.candidate, self.notice, self._example = candidate, "", example
        self._entry: Any = None
        policy, self._arms = candidate.with_draws, example.inputs["plays"].shape[1]
        owner = type(policy)
        methods = {hook: getattr(owner, hook) for hook in fitting_hooks(owner)}
        asked = sources_of(name for hook in methods for name in inputs_of(owner, hook))
        self._inputs = sorted({"t", *asked} & example.inputs.keys())
        parameters = Parameters(policy, self._arms, list(candidate.free), list(methods.values()))
        self._hooks = hook_table([Compiled([None] * 3, parameters)], 1)
        source = _source(owner, parameters, list(candidate.free), self._inputs)
        names = scope() | methods | {"floored_log": floored_log}
        arguments = np.zeros((1, 1)), np.zeros(1), np.zeros((1, 1)), *self._arguments(example)
        try:
            self._entry = compile_source(source, names, arguments, checked=True).entry_point
        except Exception as error:  # numba signals unsupported code with many types
            problem = not_compiled(policy, parameters, error)
            if not isinstance(problem, NotCompilable):
                raise problem from error
            self.notice = f"{problem}, so it is fitted in Python, which is much slower"

    def __reduce__(self) -> tuple:
        return Likelihood, (self.candidate, self._example)  # another process loads the machine code

    def _arguments(self, turns: Turns) -> tuple:
        """Return one person's turns as the arguments of the compiled function."""
        memory = np.zeros(self.candidate.policy.memory_size(self._arms))
        own = turns.arm, turns.reward, turns.is_fitted
        return (
            np.zeros(self._arms),
            memory,
            self._hooks,
            *own,
            *(turns.inputs[name] for name in self._inputs),
        )

    def of(self, turns: Turns) -> LogLikelihoods:
        """Return a function from rows of parameters to one person's log-likelihoods.

        A probability of 0 counts as a tiny one, so that an optimiser can find its way out.
        """
        arguments, no_chances = self._arguments(turns), np.zeros((0, 0))

        def compiled(points: np.ndarray) -> np.ndarray:
            totals = np.empty(len(points))
            self._call(turns, points, totals, no_chances, arguments)
            return totals

        def in_python(points: np.ndarray) -> np.ndarray:
            return np.array([sum(map(floored_log, self.of_choices(turns, x))) for x in points])

        return compiled if self._entry else in_python

    def chances(self, turns: Turns, values: np.ndarray) -> np.ndarray:
        """Return the probability of each arm in each turn, at these parameters."""
        if not self._entry:
            with located(turns.whose):
                return chances_in_python(self.candidate.at(values), turns)
        chances = np.empty((len(turns.arm), self._arms))
        self._call(turns, np.array([values], float), np.empty(1), chances, self._arguments(turns))
        return chances

    def of_choices(self, turns: Turns, values: np.ndarray) -> np.ndarray:
        """Return the probability of each fitted choice, at these parameters."""
        return self.chances(turns, values)[turns.is_fitted, turns.arm[turns.is_fitted]]

    def exactly(self, turns: Turns, values: np.ndarray) -> float:
        """Return the log-likelihood, which is −inf if a choice is impossible."""
        chances = self.of_choices(turns, values)
        return -inf if (chances < ZERO).any() else float(np.log(chances).sum())

    def _call(self, turns: Turns, points: Any, totals: Any, chances: Any, rest: tuple) -> None:
        """Call the compiled function, and turn a policy's error into an `InputError`."""
        try:
            self._entry(points, totals, chances, *rest)
        except Exception as error:
            raise InputError(
                f'{turns.whose}: policy "{self.candidate.label}" raised '
                f"{type(error).__name__} ({error})"
            ) from error


class _TurnBinder(Binder):
    """Binds inputs from the arrays of a person's turns, as they were before or after a play."""

    def __init__(self, inputs: list[str], has_played: bool) -> None:
        super().__init__({"round": "t[turn]"})
        self._inputs, self._has_played = inputs, has_played

    def read(self, row: Input, arm: str) -> str:
        if row.name not in self._inputs:
            return row.name
        return self._of_turn(row) + (f"[{arm}]" if row.per_arm else "")

    def sequence(self, row: Input) -> str:
        return self.read_only(self._of_turn(row))

    def _of_turn(self, row: Input) -> str:
        """Return the code for an input's row of its array, or its formula over whole rows."""
        if row.formula:
            return self.formula(row, ":")
        return (
            f"{row.name}[turn + 1]" if row.after_play and self._has_played else f"{row.name}[turn]"
        )


def _source(owner: type[Policy], parameters: Parameters, free: list[str], inputs: list[str]) -> str:
    """Return the source of a function that walks through a person's turns and calls the hooks."""
    own = {name: f"points[point, {free.index(name)}]" for name in parameters.drawn}
    readers, stating = parameters.readers | own, owner._states_by()
    calls = {"prepare": "0.0", "learn": "pass"} | {
        hook: _TurnBinder(inputs, hook == "learn").call(owner, hook)
        for hook in fitting_hooks(owner)
    }
    is_one_call = stating == "probabilities"
    return _SOURCE.format(
        names=list(readers),
        values=", ".join(readers.values()),
        inputs=", ".join(inputs),
        prepare=calls["prepare"],
        state_all=f"clear(chances); {calls[stating]}" if is_one_call else "pass",
        probability="chances[arm]" if is_one_call else calls[stating],
        learn=calls["learn"],
    )
