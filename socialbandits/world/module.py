"""What a module of the round is: a rule of the world, with its state and its steps."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from socialbandits.core.components import Component
from socialbandits.errors import InputError
from socialbandits.world.draws import Draw
from socialbandits.world.runs import Runs
from socialbandits.world.tables import World

if TYPE_CHECKING:
    from socialbandits.world.setting import Setting

# The moments of a round, in order. ENTRY settles who is in each place. Agents choose, are paid and
# learn between CHOICE and SIGHT. A step at one of those two is given only some agents, and may
# write only to their rows and arcs, since other threads have the rest. CHOICE may be taken twice.
ENTRY, START, CHOICE, SIGHT, END = MOMENTS = range(5)


class Step(NamedTuple):
    """Names a function of (state, world, agents, t), which Mesa calls and numba compiles.

    It may index the tables and its state, but not slice them or make arrays. It raises
    `FloatingPointError` if it cannot go on.
    """

    moment: int
    function: Callable[[Any, World, Any, int], None]


class Rating(NamedTuple):
    """Has the engine call a part's hook on each of `World.pairs`, and fill in their `worth`."""

    moment: int
    part: Component
    hook: str


class NullModel(NamedTuple):
    """Names a part of a setting, such as "rewiring", and the keys that make it its null model."""

    part: str
    keys: dict[str, Any]


class Module:
    """Adds one rule to the round. A subclass is listed in `world/modules/__init__.py`.

    The rest of the program knows a module only by the attributes and methods here.

    Attributes:
        key: The key by which a condition sets it, if it is not part of another table.
        moves_means: Whether it changes the runs' means.
        wanders: Whether it does so in every round.
        gives_own_means: Whether it gives each agent a row of means.
        changes_players: Whether it makes agents rest, leave or come. Each then has its own clock,
            and counts only what it has seen.
        brings_newcomers: Whether some agents come after round 1.
        redraws_traits: Whether they draw traits of their own.
        is_channel: Whether it sets what each arc holds. Otherwise arcs show true actions.
        lists_arcs: Whether it sets all the arcs afresh in each round. Agents then count only what
            they have seen, and measures link all who meet.
        moves_arcs_every: n, if it may move arcs after every nth round.
        begins: The round from which it changes how long a round takes.
    """

    key: ClassVar[str] = ""
    moves_means = False
    wanders = False
    gives_own_means = False
    changes_players = False
    brings_newcomers = False
    redraws_traits = False
    is_channel = False
    lists_arcs = False
    moves_arcs_every = 0
    begins = 1

    def __init__(self, setting: "Setting") -> None:
        self.setting = setting

    @classmethod
    def of(cls, setting: "Setting") -> Self | None:
        """Return the module if the setting has it. Raise `InputError` if its keys are wrong."""
        raise NotImplementedError

    # Playing

    def steps(self) -> list[Step | Rating]:
        """Return its steps. Within a moment they are taken in this order."""
        raise NotImplementedError

    def start(self, runs: Runs, world: World) -> Any:
        """Return its state before round 1: a named tuple of arrays and numbers."""
        raise NotImplementedError

    def prepare(self, state: Any, world: World, first: int, last: int) -> tuple[Any, World]:
        """Return its state and the tables, with any arrays that some coming rounds will need."""
        return state, world

    def explain(self, state: Any, world: World, runs: Runs, t: int) -> InputError:
        """Return the error that says why one of its steps could not go on in round t."""
        raise NotImplementedError

    def report(self, state: Any, world: World) -> dict[str, np.ndarray]:
        """Return arrays for measures to read, by name. Each has a row for each run."""
        return {}

    # What it brings to a setting

    def hooked(self) -> list[Any]:
        """Return the parts whose hooks it calls."""
        return []

    def traits(self) -> dict[str, Draw]:
        """Return the numbers that it has drawn for each agent, by name."""
        return {}

    def attributes(self) -> set[str]:
        """Return the node attributes that it reads, other than for traits."""
        return set()

    def check_rounds(self, rounds: int | None) -> None:
        """Raise `InputError` unless it can play so many rounds. None stands for any number."""

    def check_study(self, rounds: int) -> None:
        """Raise `InputError` if it would make a new study of so many rounds pointless."""

    def notices(self) -> list[str]:
        """Return any warnings about how it is set up."""
        return []

    def notices_over(self, rounds: int) -> list[str]:
        """Return any further warnings about a study of so many rounds."""
        return []

    def null_model(self, rounds: int) -> NullModel | None:
        """Return what a study of so many rounds is compared with, if anything."""
        return None

    def brought_forward(self) -> "Setting":
        """Return the setting in which it `begins` at once, so that later rounds can be timed."""
        return self.setting

    def most_added(self, rounds: int) -> int:
        """Return the most arcs that it can add to one run in so many rounds."""
        return 0

    def bytes_per_run(self) -> float:
        """Return the memory of one run's state, if that is more than a few numbers an agent."""
        return 0

    def cells_per_round(self) -> float:
        """Return how many numbers `prepare` works out for each round of one run."""
        return 0
