"""Checks that stated probabilities are probabilities, and that they are those of the play."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import bdtr, bdtrc

from socialbandits.analyses.fitting.candidates import Candidate, fitting_hooks
from socialbandits.analyses.fitting.likelihood import Likelihood, chances_in_python, minds_through
from socialbandits.analyses.fitting.turns import Turns
from socialbandits.errors import InputError, require
from socialbandits.world.hooks import is_users_own
from socialbandits.world.mind import Mind
from socialbandits.world.policy import states_probabilities
from socialbandits.world.probabilities import NOT_CHANCES, SUM_TOLERANCE

_STATES, _DRAWS, _BY_CHANCE = 16, 1000, 1e-9


def _at(candidate: Candidate, values: np.ndarray) -> str:
    """Return " at alpha = 0.3, …" for an error message."""
    pairs = [f"{name} = {value:.6g}" for name, value in zip(candidate.free, values, strict=True)]
    return f" at {', '.join(pairs)}" if pairs else ""


def invalid_chances(candidate: Candidate, turns: Turns, values: np.ndarray) -> InputError:
    """Return the error for a policy whose probabilities are not probabilities."""
    is_stated = states_probabilities(type(candidate.as_given))
    return InputError(
        f'{turns.whose}: policy "{candidate.label}" {NOT_CHANCES if is_stated else "scored NaN"}'
        f"{_at(candidate, values)}; mend it, or narrow its bounds"
    )


def check_chances(likelihood: Likelihood, turns: Turns, values: np.ndarray) -> None:
    """Raise `InputError` unless a policy's probabilities sum to 1, and are the same compiled."""
    candidate, chances = likelihood.candidate, likelihood.chances(turns, values)
    if not ((chances >= 0).all() and (np.abs(chances.sum(axis=1) - 1) <= SUM_TOLERANCE).all()):
        raise invalid_chances(candidate, turns, values)
    if not is_users_own(candidate.as_given) or likelihood.notice:
        return
    try:
        in_python = chances_in_python(candidate.at(values), turns)
    except InputError as error:
        if error.__cause__ is None:
            raise
        return  # as in play, compiled code may go on from an infinity or add whole sequences
    require(
        np.allclose(chances, in_python, rtol=1e-5, atol=1e-9),
        f'{turns.whose}: policy "{candidate.label}" gives other probabilities compiled than in '
        f"Python{_at(candidate, values)}. The usual cause is a whole number to a negative power "
        "(write 1 / t), or one past 64 bits",
    )


def check_plays_as_stated(candidate: Candidate, turns: Turns, values: np.ndarray) -> None:
    """Raise `InputError` if a user's policy chooses otherwise than its probabilities say.

    A user's policy that states probabilities and plays by a score could do two things.
    """
    given: Any = candidate.as_given
    owner, fitted = type(given), candidate.at(values)
    if not (is_users_own(given) and states_probabilities(owner)):
        return
    policy = (
        replace(given, **{x.name: getattr(fitted, x.name) for x in given.parameters()})
        if given.parameters()
        else given
    )
    every = max(1, len(turns.arm) // _STATES)
    for mind in islice(minds_through(policy, turns), every - 1, None, every):
        if owner._decides_by() == owner._states_by() or (policy.opening and 0 in mind.plays):
            continue
        stating = mind.preview()
        if "prepare" in fitting_hooks(owner):
            stating.prepare()
        stated, counts = np.array(stating.probabilities()).clip(0, 1), _counts(mind, stating)
        tails = np.minimum(bdtr(counts, _DRAWS, stated), bdtrc(counts - 1, _DRAWS, stated))
        arm = int(tails.argmin())
        require(
            tails[arm] > _BY_CHANCE,
            f'policy "{candidate.label}" does not play as it states{_at(candidate, values)}: in '
            f"round {mind.t} of {turns.whose}, it gives arm {arm} the chance {stated[arm]:.3g}, "
            f"and plays it {counts[arm]} times in {_DRAWS}; mend its probability",
        )


def _counts(mind: Mind, stating: Mind) -> np.ndarray:
    """Return how often a mind chooses each arm, in many tries with different luck."""
    counts = np.zeros(mind.arms, int)
    for draw in range(_DRAWS):
        twin = mind.with_luck(draw)
        counts[twin.choose()] += 1
        require(
            twin.memory == stating.memory,
            f'policy "{mind.policy.kind}" writes to memory while it chooses, and a fit could not '
            "follow that; write to it in learn",
        )
    return counts
