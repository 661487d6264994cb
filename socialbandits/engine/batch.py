"""Plays a batch of runs on the compiled engine."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce

import numpy as np

from socialbandits.core.threads import check_not_halted, halt_flag, interruptibly
from socialbandits.engine.hook_checks import HookCheck
from socialbandits.engine.hooks import compiled_hooks, hook_table
from socialbandits.engine.layout import TileLayout
from socialbandits.engine.phases import kernel_for
from socialbandits.engine.rewiring_arrays import with_room
from socialbandits.engine.state import NEVER, WIDTH, Log, ThreadState
from socialbandits.errors import InputError
from socialbandits.jit.compiler import compile_function
from socialbandits.jit.state_pointers import StatePointer
from socialbandits.world.batch import Arcs, Batch, Stretch
from socialbandits.world.drift import drift_means
from socialbandits.world.hooks import RETURNED_NAN, hook_error, hooks_of, returned_bad_arm
from socialbandits.world.probabilities import NOT_CHANCES
from socialbandits.world.recommenders import exposure_error
from socialbandits.world.regret import widest_near_gap
from socialbandits.world.reward_ranges import paid_out_of_range
from socialbandits.world.runs import Runs
from socialbandits.world.setting import Setting

_AGENTS_PER_THREAD = 10_000  # with fewer, meeting every round costs more than a thread saves

PlayHalves = Callable[[int, int], None]  # of one thread, from a first half until a stop


class CompiledBatch(Batch):
    """Plays some runs of a setting side by side in machine code, on one thread or several."""

    def __init__(self, setting: Setting, runs: Runs, threads: int = 1) -> None:
        super().__init__(setting, runs)
        self._layout = TileLayout(setting, runs)
        hooks = hook_table(compiled_hooks(setting), len(setting.policies))
        useful = 1 if setting.rewiring else runs.membership.size // _AGENTS_PER_THREAD
        self._states = self._layout.thread_states(hooks, max(1, min(threads, useful)))
        self._pointers = [StatePointer(state) for state in self._states]
        self._minds = self._states[0].minds
        self._minds.true_mean[:] = self.means()
        self._lost = np.zeros((len(self._layout.row) if setting.bandit.drifts else 0, WIDTH))

    def last_arms(self) -> np.ndarray:
        """Return the arm that each agent played last, as [run, agent]."""
        return self._layout.to_agents(self._states[0].recent.action[self.round % 2])

    def last_wrong_most_played(self) -> np.ndarray:
        """Return the latest round after which each agent's most played arm was not a best one."""
        return self._layout.to_agents(self._states[0].most_played.last_wrong)

    def earnings(self) -> np.ndarray:
        """Return each agent's total reward, as [run, agent]."""
        return self._layout.to_agents(self._minds.wins.sum(axis=1))

    def pretend_played(self, times: int) -> None:
        """Add so many plays of every arm to all counts, so that late rounds can be timed."""
        minds, means = self._minds, self.means()[0]
        minds.plays[:] += times
        minds.mean[:] = means[:, None]
        np.multiply(minds.mean, minds.plays, out=minds.wins)
        self._states[0].tiling.opened[:] = NEVER
        for state in self._states:
            state.tally.clique_total[:] += times * self.setting.agents
            state.tally.clique_wins[:] = state.tally.clique_total * means

    def check_hooks(self) -> str | None:
        """Raise `Disagreement` if a user's compiled hooks differ from Python; return any notice."""
        if not self.setting.users_parts:
            return None
        check = HookCheck(self.setting, self._states[0], self.round + 1)
        interruptibly(check.run)
        return check.notice

    def _count_plays(self) -> np.ndarray:
        """Return each agent's plays of each arm, as [run, agent, arm]."""
        return self._layout.to_agents(self._minds.plays)

    def _sum_losses(self) -> np.ndarray:
        """Return each agent's regret, added up play by play while means drift, as [run, agent]."""
        return self._layout.to_agents(self._lost)

    def _drifter(self) -> Callable:
        """Return the function that moves drifting means, compiled if it is needed."""
        return _compiled_drift() if self.setting.bandit.drifts else drift_means

    def _live_arcs(self) -> Arcs:
        """Return a copy of the arcs as rewiring has left them."""
        rewiring = self._states[0].rewiring
        arcs = slice(rewiring.start[-1])
        return rewiring.watcher[arcs].copy(), rewiring.watched[arcs].copy()

    def _play(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Play the rounds on a thread of their own, so that Ctrl-C can stop them."""
        return interruptibly(self._play_stretch, first, checkpoints, history)

    def _play_stretch(self, first: int, checkpoints: np.ndarray, history: bool) -> Stretch:
        """Run the kernel from round `first` to the last checkpoint, and return what happened."""
        until, log = int(checkpoints[-1]), self._new_log(first, checkpoints, history)
        if rewiring := self.setting.rewiring:
            more = rewiring.most_added(self.setting.agents, len(log.followers))
            self._states = [with_room(self._states[0], more)]
            if self._states[0] is not self._pointers[0].values:
                self._pointers = [StatePointer(self._states[0])]
        players = [self._player(state, StatePointer(log)) for state in self._pointers]
        if len(players) == 1:
            players[0](2 * first, 2 * until + 2)
        else:
            _play_in_step(players, first, until)
        check_not_halted()
        total = self._states[0].tally.total.copy()
        stretch = Stretch(
            first=first,
            checkpoints=checkpoints,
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
        """Return an array of […, cell] reshaped as […, run, group]."""
        return values.reshape(*values.shape[:-1], len(self.group_sizes), -1).swapaxes(-1, -2)

    def _new_log(self, first: int, checkpoints: np.ndarray, history: bool) -> Log:
        """Return the arrays into which the kernel records the rounds up to the last checkpoint."""
        rounds, (arms, cells) = checkpoints[-1] - first + 1, self._states[0].tally.total.shape
        checkpoint = np.full(rounds, -1)
        checkpoint[checkpoints - first] = np.arange(len(checkpoints))
        rewired = self.revisions(first, int(checkpoints[-1]))
        by_lane = (rounds if history else 0, len(self._layout.row), WIDTH)
        return Log(
            first=first,
            checkpoint=checkpoint,
            plays_before=self._group_counter.plays_before.T.flatten().reshape(arms, cells),
            regret_before=self._group_counter.regret_before.T.flatten(),
            regret=np.zeros((len(checkpoints), cells)),
            good=np.zeros(cells, np.int64),
            on_best=np.zeros((rounds, cells), np.int64),
            earned=np.zeros((len(self._states), rounds, cells)),
            means=np.ascontiguousarray(self._means.swapaxes(1, 2)),
            gaps=np.ascontiguousarray(self._gaps.swapaxes(1, 2)),
            near=widest_near_gap(self._gaps, self.setting.bandit.arms_in(first)).copy(),
            drifts=self.setting.bandit.drifts,
            lost=self._lost,
            actions=np.zeros(by_lane, np.int16),
            rewards=np.zeros(by_lane),
            followers=np.zeros((len(rewired), self.runs.membership.size), np.int32),
            halt=halt_flag(),
        )

    def _player(self, state: StatePointer, log: StatePointer) -> PlayHalves:
        """Return a function that plays some half-rounds for one thread, and explains any error."""
        kernel = kernel_for(state, log)

        def play_halves(first_half: int, stop_half: int) -> None:
            try:
                kernel(first_half, stop_half)
            except Exception as error:
                raise self._as_input_error(state.values, error) from None

        return play_halves

    def _as_input_error(self, state: ThreadState, error: Exception) -> InputError:
        """Return an error that names the hook and the round in which compiled code raised."""
        round_, row, lane = state.scratch.status.tolist()
        culprit = self.setting.hooked[row]
        if not isinstance(error, FloatingPointError):
            return hook_error(culprit, round_, error)
        if culprit is self.setting.bandit:
            return hook_error(culprit, round_, paid_out_of_range(culprit.reward_range))
        if row == state.hooks.recommender:
            exposures = state.scratch.worth[lane : lane + self.setting.agents].tolist()
            return exposure_error(culprit, exposures, self.runs.graphs[0].labels.tolist(), round_)
        if "choose" in hooks_of(culprit):
            arms = self.setting.bandit.all_arms
            return hook_error(culprit, round_, returned_bad_arm(state.scratch.prepared[lane], arms))
        is_stated = "probability" in hooks_of(culprit)
        return hook_error(culprit, round_, NOT_CHANCES if is_stated else RETURNED_NAN)


def _play_in_step(players: list[PlayHalves], first: int, until: int) -> None:
    """Play rounds `first` to `until` on a thread for each player; all meet once a round."""
    meeting = threading.Barrier(len(players))

    def play_thread(play_halves: PlayHalves) -> None:
        """Play one thread's halves, waiting for the others between acting and observing."""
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
        others = [pool.submit(play_thread, player) for player in players[1:]]
        play_thread(players[0])
        for other in others:
            other.result()


@cache
def _compiled_drift() -> Callable:
    """Return `drift_means` as machine code."""
    example = (np.empty((1, 1, 1)), 0, 0, np.empty(0, np.int64), 0.0, 0.0, 0.0, 0.0)
    return compile_function(drift_means, example)
