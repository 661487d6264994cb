"""Plays a batch of runs on the compiled engine."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from socialbandits.compiler import compile_function
from socialbandits.engine.adapters import compile_hooks
from socialbandits.engine.layout import Layout
from socialbandits.engine.rounds import play
from socialbandits.engine.state import WIDTH, Hooks, Log, Part
from socialbandits.errors import InputError
from socialbandits.hooks import RETURNED_NAN, hook_failed, returned_bad_arm
from socialbandits.setting import Runs, Setting, Stretch

_AGENTS_PER_THREAD = 10_000  # with fewer, meeting every round costs more than a thread saves

_hooks: WeakKeyDictionary[Setting, Hooks] = WeakKeyDictionary()
_kernel: list[Any] = []


def _components(setting: Setting) -> list[Any]:
    return [
        *setting.policies,
        setting.bandit,
        *([setting.rewiring.rule] if setting.rewiring else []),
    ]


def hooks_of(setting: Setting) -> Hooks:
    """Raises `NotCompilable` if a user's hook is beyond numba."""
    if setting not in _hooks:
        arms = setting.bandit.all_arms
        _hooks[setting] = compile_hooks(_components(setting), len(setting.policies), arms)
    return _hooks[setting]


class CompiledBatch:
    def __init__(self, setting: Setting, runs: Runs, threads: int = 1) -> None:
        self._setting, self._runs, self._layout = setting, runs, Layout(setting, runs)
        useful = 1 if setting.rewiring else runs.membership.size // _AGENTS_PER_THREAD
        self._parts = self._layout.parts(hooks_of(setting), max(1, min(threads, useful)))
        self._minds = self._parts[0].minds
        self._round = 0

    def advance(self, until: int, marks: np.ndarray, history: bool) -> Stretch:
        first, self._round = self._round + 1, until
        self._minds.true_mean[:] = self._setting.bandit.means_at(first, self._runs.keys)
        row = np.full(until - first + 1, -1)
        row[marks - first] = np.arange(len(marks))
        by_lane = (len(row) * history, len(self._layout.slot), WIDTH)
        plays = np.zeros((len(marks), *self._parts[0].tally.total.shape), np.int64)
        log = Log(first, row, plays, np.zeros(by_lane, np.int16), np.zeros(by_lane))
        if not _kernel:
            _kernel.append(compile_function(play, (self._parts[0], log, 0, 0)))
        if len(self._parts) == 1:
            self._play(self._parts[0], log, 2 * first, 2 * until + 2)
        else:
            self._play_in_step(log, first, until)
        by_group = plays.reshape(
            *plays.shape[:2], len(self._runs.keys), len(self._setting.policies)
        )
        if not history:
            return Stretch(by_group.transpose(0, 2, 3, 1))
        actions, rewards = (
            self._layout.to_agents(lanes.swapaxes(0, 1)).transpose(2, 0, 1)
            for lanes in (log.actions, log.rewards)
        )
        return Stretch(by_group.transpose(0, 2, 3, 1), actions, rewards)

    def plays(self) -> np.ndarray:
        return self._layout.to_agents(self._minds.plays)

    def earnings(self) -> np.ndarray:
        return self._layout.to_agents(self._minds.wins.sum(axis=1))

    def moved_arcs(self) -> tuple[np.ndarray, np.ndarray]:
        attention = self._parts[0].attention
        return attention.watcher, attention.watched.copy()

    def _play(self, part: Part, log: Log, first_half: int, stop_half: int) -> None:
        try:
            _kernel[0](part, log, first_half, stop_half)
        except Exception as error:
            raise self._explained(part, error) from None

    def _play_in_step(self, log: Log, first: int, until: int) -> None:
        meeting = threading.Barrier(len(self._parts))

        def play_part(part: Part) -> None:
            try:
                self._play(part, log, 2 * first, 2 * first + 1)
                for t in range(first, until + 1):
                    meeting.wait()
                    self._play(part, log, 2 * t + 1, min(2 * t + 3, 2 * until + 2))
            except threading.BrokenBarrierError:
                pass  # another thread failed, and reports why
            except BaseException:
                meeting.abort()
                raise

        with ThreadPoolExecutor(len(self._parts) - 1) as pool:
            others = [pool.submit(play_part, part) for part in self._parts[1:]]
            play_part(self._parts[0])
            for other in others:
                other.result()

    def _explained(self, part: Part, error: Exception) -> InputError:
        round_, slot, lane = part.desk.status.tolist()
        culprit = _components(self._setting)[slot]
        if not isinstance(error, FloatingPointError):
            return hook_failed(culprit, round_, error)
        if hasattr(culprit, "choose"):
            arms = self._setting.bandit.all_arms
            return hook_failed(culprit, round_, returned_bad_arm(part.desk.prepared[lane], arms))
        return hook_failed(culprit, round_, RETURNED_NAN)
