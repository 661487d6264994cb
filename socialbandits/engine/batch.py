"""Plays a batch of runs on the compiled engine."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce

import numpy as np

from socialbandits.core.threads import check_not_halted, halt_flag, interruptibly
from socialbandits.engine.hook_checks import Check
from socialbandits.engine.hooks import compiled_hooks, hook_table
from socialbandits.engine.layout import Layout
from socialbandits.engine.phases import kernel_for
from socialbandits.engine.rewiring_arrays import with_room
from socialbandits.engine.state import NEVER, WIDTH, Log, Part
from socialbandits.errors import InputError
from socialbandits.jit.compiler import compile_function
from socialbandits.jit.state_pointers import Bundle
from socialbandits.world.batch import Arcs, Batch, Stretch
from socialbandits.world.drift import wander
from socialbandits.world.hooks import RETURNED_NAN, hook_failed, hooks_of, returned_bad_arm
from socialbandits.world.probabilities import NOT_CHANCES
from socialbandits.world.recommenders import exposure_fault
from socialbandits.world.regret import widest_near_gap
from socialbandits.world.reward_ranges import paid_out_of_range
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting

_AGENTS_PER_THREAD = 10_000  # with fewer, meeting every round costs more than a thread saves

Player = Callable[[int, int], None]  # of one part, from a first half until a stop


class CompiledBatch(Batch):
    def __init__(self, setting: Setting, runs: Runs, threads: int = 1) -> None:
        super().__init__(setting, runs)
        self._layout = Layout(setting, runs)
        hooks = hook_table(compiled_hooks(setting), len(setting.policies))
        useful = 1 if setting.rewiring else runs.membership.size // _AGENTS_PER_THREAD
        self._parts = self._layout.parts(hooks, max(1, min(threads, useful)))
        self._bundles = [Bundle(part) for part in self._parts]
        self._minds = self._parts[0].minds
        self._minds.true_mean[:] = self.means()
        self._lost = np.zeros((len(self._layout.row) if setting.bandit.wanders else 0, WIDTH))

    def last_arms(self) -> np.ndarray:
        return self._layout.to_agents(self._parts[0].shown.action[self.round % 2])

    def last_wrong_favourite(self) -> np.ndarray:
        return self._layout.to_agents(self._parts[0].favourites.last_wrong)

    def earnings(self) -> np.ndarray:
        return self._layout.to_agents(self._minds.wins.sum(axis=1))

    def pretend_played(self, times: int) -> None:
        minds, means = self._minds, self.means()[0]
        minds.plays[:] += times
        minds.mean[:] = means[:, None]
        np.multiply(minds.mean, minds.plays, out=minds.wins)
        self._parts[0].seats.opened[:] = NEVER
        for part in self._parts:
            part.tally.clique_total[:] += times * self.setting.agents
            part.tally.clique_wins[:] = part.tally.clique_total * means

    def check_hooks(self) -> str | None:
        if not self.setting.users_parts:
            return None
        check = Check(self.setting, self._parts[0], self.round + 1)
        interruptibly(check.run)
        return check.notice

    def _count_plays(self) -> np.ndarray:
        return self._layout.to_agents(self._minds.plays)

    def _sum_losses(self) -> np.ndarray:
        return self._layout.to_agents(self._lost)

    def _walk(self) -> Callable:
        return _compiled_wander() if self.setting.bandit.wanders else wander

    def _live_arcs(self) -> Arcs:
        attention = self._parts[0].attention
        arcs = slice(attention.start[-1])
        return attention.watcher[arcs].copy(), attention.watched[arcs].copy()

    def _play(self, first: int, marks: np.ndarray, history: bool) -> Stretch:
        return interruptibly(self._play_stretch, first, marks, history)

    def _play_stretch(self, first: int, marks: np.ndarray, history: bool) -> Stretch:
        until, log = int(marks[-1]), self._new_log(first, marks, history)
        if rewiring := self.setting.rewiring:
            more = rewiring.most_added(self.setting.agents, len(log.followers))
            self._parts = [with_room(self._parts[0], more)]
            if self._parts[0] is not self._bundles[0].values:
                self._bundles = [Bundle(self._parts[0])]
        players = [self._player(part, Bundle(log)) for part in self._bundles]
        if len(players) == 1:
            players[0](2 * first, 2 * until + 2)
        else:
            _play_in_step(players, first, until)
        check_not_halted()
        total = self._parts[0].tally.total.copy()
        stretch = Stretch(
            first=first,
            marks=marks,
            means=self._means,
            group_plays=np.moveaxis(self._by_group(total), 0, 2),
            group_regret=self._by_group(log.regret),
            good_plays=self._by_group(log.good),
            on_best=self._by_group(log.on_best),
            earned=self._by_group(reduce(np.add, log.earned)),
            followers=log.followers.reshape(-1, *self.runs.membership.shape),
        )
        if not history:
            return stretch
        actions, rewards = (
            self._layout.to_agents(lanes.swapaxes(0, 1)).transpose(2, 0, 1)
            for lanes in (log.actions, log.rewards)
        )
        return stretch._replace(actions=actions, rewards=rewards)

    def _by_group(self, values: np.ndarray) -> np.ndarray:
        """[…, cell] as […, run, group]."""
        return values.reshape(*values.shape[:-1], len(self.group_sizes), -1).swapaxes(-1, -2)

    def _new_log(self, first: int, marks: np.ndarray, history: bool) -> Log:
        rounds, (arms, cells) = marks[-1] - first + 1, self._parts[0].tally.total.shape
        mark = np.full(rounds, -1)
        mark[marks - first] = np.arange(len(marks))
        revisions = self.revisions(first, int(marks[-1]))
        by_lane = (rounds if history else 0, len(self._layout.row), WIDTH)
        return Log(
            first=first,
            mark=mark,
            plays_before=self._group_ledger.plays_before.T.flatten().reshape(arms, cells),
            regret_before=self._group_ledger.regret_before.T.flatten(),
            regret=np.zeros((len(marks), cells)),
            good=np.zeros(cells, np.int64),
            on_best=np.zeros((rounds, cells), np.int64),
            earned=np.zeros((len(self._parts), rounds, cells)),
            means=np.ascontiguousarray(self._means.swapaxes(1, 2)),
            gaps=np.ascontiguousarray(self._gaps.swapaxes(1, 2)),
            near=widest_near_gap(self._gaps, self.setting.bandit.arms_in(first)).copy(),
            wanders=self.setting.bandit.wanders,
            lost=self._lost,
            actions=np.zeros(by_lane, np.int16),
            rewards=np.zeros(by_lane),
            followers=np.zeros((len(revisions), self.runs.membership.size), np.int32),
            halt=halt_flag(),
        )

    def _player(self, part: Bundle, log: Bundle) -> Player:
        kernel = kernel_for(part, log)

        def play_halves(first_half: int, stop_half: int) -> None:
            try:
                kernel(first_half, stop_half)
            except Exception as error:
                raise self._explained(part.values, error) from None

        return play_halves

    def _explained(self, part: Part, error: Exception) -> InputError:
        round_, row, lane = part.desk.status.tolist()
        culprit = self.setting.hooked[row]
        if not isinstance(error, FloatingPointError):
            return hook_failed(culprit, round_, error)
        if culprit is self.setting.bandit:
            return hook_failed(culprit, round_, paid_out_of_range(culprit.reward_range))
        if row == part.hooks.recommender:
            exposures = part.desk.worth[lane : lane + self.setting.agents].tolist()
            return exposure_fault(culprit, exposures, self.runs.graphs[0].labels.tolist(), round_)
        if "choose" in hooks_of(culprit):
            arms = self.setting.bandit.all_arms
            return hook_failed(culprit, round_, returned_bad_arm(part.desk.prepared[lane], arms))
        is_stated = "probability" in hooks_of(culprit)
        return hook_failed(culprit, round_, NOT_CHANCES if is_stated else RETURNED_NAN)


def _play_in_step(players: list[Player], first: int, until: int) -> None:
    meeting = threading.Barrier(len(players))

    def play_part(play_halves: Player) -> None:
        try:
            play_halves(2 * first, 2 * first + 1)
            for t in range(first, until + 1):
                meeting.wait()
                play_halves(2 * t + 1, min(2 * t + 3, 2 * until + 2))
        except threading.BrokenBarrierError:
            pass  # another thread failed, and reports why
        except BaseException:
            meeting.abort()
            raise

    with ThreadPoolExecutor(len(players) - 1) as pool:
        others = [pool.submit(play_part, player) for player in players[1:]]
        play_part(players[0])
        for other in others:
            other.result()


@cache
def _compiled_wander() -> Callable:
    example = (np.empty((1, 1, 1)), 0, 0, np.empty(0, np.int64), 0.0, 0.0, 0.0, 0.0)
    return compile_function(wander, example)
