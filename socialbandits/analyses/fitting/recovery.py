"""Simulates from a fit and fits again, to see what data like these can tell."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from socialbandits.analyses.fitting.estimates import PersonFit
from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.payoffs import Payoffs
from socialbandits.analyses.fitting.people import Fitted, Method, fit_people, problems_of
from socialbandits.analyses.fitting.simulation import simulated
from socialbandits.running.runner import Runner

_LEAST_PEOPLE = 60  # a small group is simulated several times over


class Recovered(NamedTuple):
    """Of those simulated from one policy: everybody in order, and then again for each repeat."""

    source: Fitted
    repeats: int
    estimates: list[PersonFit]  # by that same policy
    criteria: list[dict[str, np.ndarray]]  # for each policy that was fitted

    def for_the_recording(self, unit: float) -> "Recovered":
        """Return it with its estimates restated in the recording's unit of reward."""
        estimates = [each.rescaled(self.source.candidate, unit) for each in self.estimates]
        return self._replace(source=self.source.for_the_recording(unit), estimates=estimates)


def recover(
    runner: Runner, fits: list[Fitted], games: Games, payoffs: list[Payoffs], method: Method
) -> list[Recovered]:
    """Simulate players from each fit, fit every policy to them, and return what came back."""
    repeats, found = -(-_LEAST_PEOPLE // len(games.people)), []
    for source in fits:
        runner.caption = f"Recovering {source.candidate.label}"
        each = [
            problems_of(again, method.seed + 1 + repeat)
            for repeat, again in enumerate(
                simulated(runner, source, games, payoffs, repeats, method.seed)
            )
        ]
        everybody = [problem for problems in each for problem in problems]
        choices = np.array([problem.turns.choices for problem in everybody])
        # A prior is learnt from as many people as there really were.
        groups = each if method.with_prior else [everybody]
        own = [fit_people(runner, source.candidate, group, method) for group in groups]
        again = replace(source, likeliest=[one for part in own for one in part.likeliest])
        refits = [
            again if fit is source else fit_people(runner, fit.candidate, everybody, method, False)
            for fit in fits
        ]
        estimates = [one for part in own for one in part.estimates]
        found.append(Recovered(source, repeats, estimates, [x.criteria(choices) for x in refits]))
    return found
