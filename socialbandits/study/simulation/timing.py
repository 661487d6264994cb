"""Times a run without playing all of it.

Its pace changes as it goes: no arm is scored in the opening, and later fewer agents switch arms.
So a trial plays a little of each stage, on the real network and with the real measures.
"""

import time
from contextlib import suppress
from dataclasses import replace
from math import sqrt

from socialbandits.errors import InputError
from socialbandits.study.simulation.chunk import (
    measures_for,
    open_batch,
    play_until,
    runs_per_batch,
)
from socialbandits.study.simulation.plan import PlayTask


def seconds_per_run(task: PlayTask, threads: int, budget: float) -> float:
    """Estimate the seconds that one run of a task takes, by playing for about `budget` seconds.

    The opening gets time of its own, and so do the rounds after a launch or a late arrival.
    """
    condition, trial = task.condition, _Trial(task, threads)
    seconds, modules = trial.seconds_per_run(budget), condition.setting.modules
    latest = max(modules, key=lambda module: module.begins, default=None)
    if latest is None or trial.batch.round >= latest.begins:
        return seconds
    begun = replace(condition, setting=latest.brought_forward())
    after = _Trial(replace(task, condition=begun), threads).seconds_per_run(budget)
    before = latest.begins / condition.size.rounds
    return before * seconds + (1 - before) * after


class _Trial:
    """Plays parts of a task's first batch against the clock."""

    def __init__(self, task: PlayTask, threads: int) -> None:
        self._started = time.perf_counter()
        self._task, self._runs = task, task.runs[: runs_per_batch(task.condition, task.engine)]
        self.batch = open_batch(task.condition, self._runs, task.engine, threads)
        self._measures = measures_for(task.condition, self.batch)
        self._pace = 0.0  # seconds a round, in the latest stretch
        self._is_pretending = False

    def seconds_per_run(self, budget: float) -> float:
        """Return the estimated seconds for one run, from its opening, early and late paces."""
        batch, rounds = self.batch, self._task.condition.size.rounds
        has_opening = any(policy.opening for policy in batch.setting.policies)
        opening = min(rounds, batch.setting.bandit.first_arms if has_opening else 0)
        self._play(opening, 4 * budget)  # real first rewards make for a truer pace than pretence
        # Real play alone misjudges: twice too long for a long run, far too short for many arms.
        skipped = opening - batch.round
        unplayed, last = skipped * self._pace, rounds - skipped
        if skipped:
            self._pretend(1)
        self._play(last, budget)
        if batch.round < last:
            early, reached = self._pace, skipped + batch.round
            self._pretend(rounds)
            self._play(last, budget / 4)
            # The gap to the late pace shrinks about as the root of the round. This is its mean.
            share = 2 / (1 + sqrt(rounds / reached))
            unplayed += (last - batch.round) * (self._pace + share * (early - self._pace))
        self._finish()
        return (time.perf_counter() - self._started + unplayed) / len(self._runs)

    def _pretend(self, plays: int) -> None:
        """Skip ahead, as if every arm had been played so many more times."""
        self._is_pretending = True
        self.batch.pretend_played(plays)

    def _play(self, last: int, budget: float) -> None:
        """Play towards round `last` for about `budget` seconds, and note the latest pace.

        The stretches double in length, and round 1 alone is too slow to go by.
        """
        batch, stretch, deadline = self.batch, 1, time.perf_counter() + budget
        # A user's hook may fail on counts that no run could have reached.
        with suppress(*[InputError] if self._is_pretending else []):
            while batch.round < last and (stretch == 1 or batch.round < 2 or _is_before(deadline)):
                started, before = time.perf_counter(), batch.round
                play_until(batch, self._measures, self._task.engine, min(last, before + stretch))
                self._pace = (time.perf_counter() - started) / (batch.round - before)
                stretch *= 2

    def _finish(self) -> None:
        """Work out the results, or the slowest of them, so that their time is counted too."""
        if self.batch.round < self._task.condition.size.rounds:
            self.batch.regret()  # the dearest of the results
            return
        for measure in self._measures:
            measure.results()


def _is_before(deadline: float) -> bool:
    """Return whether the deadline is still to come."""
    return time.perf_counter() < deadline
