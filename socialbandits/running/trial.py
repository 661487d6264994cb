"""Times a batch of runs without playing all of it."""

import time

from socialbandits.running.chunk import measures_for, open_batch, play_until, runs_per_batch
from socialbandits.running.plan import Task


class Trial:
    """The first batch of a task, with its real network and measures."""

    def __init__(self, task: Task, threads: int) -> None:
        self._started = time.perf_counter()
        self._task, self._runs = task, task.runs[: runs_per_batch(task.condition, task.engine)]
        self._batch = open_batch(task.condition, self._runs, task.engine, threads)
        self._measures = measures_for(task.condition, self._batch)

    def seconds_per_run(self, budget: float) -> float:
        """Plays for about `budget` seconds, and goes on from the pace that it has reached.

        In the opening no arm is scored, so those rounds say nothing of the later ones.
        """
        batch, setting = self._batch, self._task.condition.setting
        rounds = self._task.condition.size.rounds
        has_opening = any(policy.opening for policy in setting.policies)
        opening = min(rounds, setting.bandit.first_arms if has_opening else 0)
        unplayed = self._seconds_left(opening, budget / 3)
        if skipped := opening - batch.round:
            batch.skip_opening()
        unplayed += self._seconds_left(rounds - skipped, budget)
        if batch.round == rounds:
            for measure in self._measures:
                measure.results()
        else:
            batch.regret()  # the dearest of the results
        return (time.perf_counter() - self._started + unplayed) / len(self._runs)

    def _seconds_left(self, last: int, budget: float) -> float:
        """Plays towards round `last` in ever longer stretches."""
        batch, stretch, pace = self._batch, 1, 0.0
        deadline = time.perf_counter() + budget
        # The first round is the slowest, so it is not the last to be timed.
        while batch.round < last and (time.perf_counter() < deadline or batch.round < 2):
            started, before = time.perf_counter(), batch.round
            play_until(batch, self._measures, self._task.engine, min(last, before + stretch))
            pace = (time.perf_counter() - started) / (batch.round - before)
            stretch *= 2
        return pace * (last - batch.round)
