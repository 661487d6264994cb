"""One visitor's run: playing it, pausing it, and the frame that shows it.

The page asks for the next frame only once it has shown the last. So drawings never queue, and
the rounds that fall between two frames are played but not drawn.
"""

from math import inf
from time import monotonic
from typing import Any

from socialbandits.dashboard import figures, network
from socialbandits.dashboard.choices import OWN, Choices, offered
from socialbandits.dashboard.model import WatchedRun
from socialbandits.dashboard.reasons import policy_in_words, reasons
from socialbandits.errors import InputError

_SECONDS_A_FRAME = 0.15  # of playing; a click waits no longer than this and one drawing


class Playback:
    """Plays, pauses and steps one visitor's run, and makes the frames that show it."""

    def __init__(self, choices: Choices) -> None:
        self.reset(choices)

    def reset(self, choices: Choices) -> None:
        """Start a new, paused run from these choices, or note the problem with them."""
        self.choices, self.is_playing, self.chosen, self.problem = choices, False, 0, ""
        self.model: WatchedRun | None = None
        self._edges: dict[str, Any] = {}
        try:
            self.model = WatchedRun(choices.setting(), choices.checked_seed(), choices.last_round())
        except InputError as error:
            self.problem = str(error)
            return
        self.chosen = self.model.learners[0].number
        of_scenario = [] if choices.condition == OWN else offered().notices
        self._notices = [*of_scenario, *self.model.setting.notices()]

    def toggle(self) -> None:
        """Switch between playing and paused."""
        self.is_playing, self._since = not self.is_playing, monotonic()

    def pick(self, number: int) -> None:
        """Select the agent whose reasons are shown."""
        if self.model and number in range(len(self.model.agents)):
            self.chosen = number

    def step(self) -> None:
        """Pause, and play one round."""
        self.is_playing = False
        self._play(1)

    def advance(self, speed: float | None, until: int | None) -> None:
        """Play the rounds due at `speed` a second, or all that fit a frame; pause at `until`."""
        if not (self.is_playing and self.model):
            return
        now, rounds = monotonic(), inf
        if speed:
            rounds = max(1, round(speed * (now - self._since)))
        if until and until > self.model.played:
            rounds = min(rounds, until - self.model.played)
        self._since = now
        self._play(rounds)
        self.is_playing = self.model.played != until

    def _play(self, rounds: float) -> None:
        """Play up to so many rounds, stopping at the frame's deadline, an error or the end."""
        deadline = monotonic() + _SECONDS_A_FRAME
        while self.model and not (self.problem or self.model.is_over) and rounds > 0:
            try:
                self.model.step()
            except InputError as error:
                self.problem = str(error)
            rounds = rounds - 1 if monotonic() < deadline else 0

    def frame(self, answers: int = 0) -> dict[str, Any]:
        """Return all that the page shows, as plain data. It `answers` the order of that number."""
        shown: dict[str, Any] = {}
        if self.model and not self.problem:
            try:
                shown = self._drawn(self.model)
            except InputError as error:  # a user's hook can fail as its choice is worked out
                self.problem = str(error)
        can_play = bool(self.model and not (self.problem or self.model.is_over))
        self.is_playing = self.is_playing and can_play
        state = {"playing": self.is_playing, "can_play": can_play, "problem": self.problem}
        return {"answers": answers, **state, **shown}

    def _drawn(self, model: WatchedRun) -> dict[str, Any]:
        """Return the parts of a frame that show the run: its network, reasons and charts."""
        agent = model.agents[self.chosen]
        return {
            "round": model.played,
            "last_round": model.last_round,
            "notices": self._notices,
            "chosen": self.chosen,
            "policy": policy_in_words(agent),
            "network": network.network(model, self.chosen),
            "reasons": None if model.is_over else reasons(agent, model.played + 1),
            "charts": [figures.as_source(draw(model)) for draw in (figures.regret, figures.shares)],
        }

    def menu(self) -> list[str]:
        """Return the name of each agent, for the menu that picks one."""
        agents = self.model.agents if self.model else []
        has_groups = self.model and self.model.setting.groups
        return [f"{x.label} ({x.group})" if has_groups else str(x.label) for x in agents]

    def edges(self) -> dict[str, Any]:
        """Return the drawing of the edges, made afresh only where they change."""
        if self.model and (not self._edges or self.model.arcs_change):
            self._edges = network.edges(self.model)
        return self._edges
