"""The one binder of inputs to hooks. It writes the code of a call, from the table of inputs.

Whoever calls hooks has a subclass, which says only where it keeps an input: in a `Mind`, in the
engine's lanes, or in a person's recorded turns. For Target-UCB and a `Mind`, a call comes out as

    score(self, mind.mean[arm], mind.plays[arm], mind.watched[arm], mind.degree, log_t_formula(t))
"""

from collections.abc import Mapping
from typing import Any

from socialbandits.core.randomness import fold
from socialbandits.world.hook_inputs import INPUTS, MOVED_BY_PLAY, STATING, Input, input_named
from socialbandits.world.hooks import inputs_of

# Within a round, `score` gets the key numbered by its arm, and the other draws get these.
PREPARE_DRAW, LEARN_DRAW, CHOICE_DRAW = -2, -3, -4
_DRAWS = {"prepare": PREPARE_DRAW, "choose": PREPARE_DRAW, "learn": LEARN_DRAW}
_OF_ONE_ARM = ("score", "pay")  # the other hooks get a sequence with a value for each arm
# What a rule or a recommender is given from the tables, for the row `pair` of `world.pairs`.
OF_A_PAIR = {
    "followers": "float(world.arcs.followers[world.pairs.own[pair]])",
    "their_followers": "float(world.arcs.followers[world.pairs.other[pair]])",
    "last_arm": "(world.agents.last_arm[world.pairs.own[pair]] + 0)",  # widened to 64 bits
    "their_last_arm": "(world.agents.last_arm[world.pairs.other[pair]] + 0)",
    **{name: f"world.pairs.{name}[pair]" for name in ("is_candidate", "key", "pair_key")},
}


class Binder:
    """Writes the code that hands hooks their inputs.

    Attributes:
        given: The code for the inputs that the caller supplies, by name.
        round_key: The code for the random key of a policy's draws in this round.
    """

    round_key = ""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.given = dict(given or {})

    def read(self, row: Input, arm: str) -> str:
        """Return the code for an input that is no formula; for one `arm`, if it is per arm."""
        raise NotImplementedError

    def cell(self, row: Input, arm: str) -> str:
        """Return the code for where an input is kept, which can be assigned to."""
        return self.read(row, arm)

    def sequence(self, row: Input) -> str:
        """Return the code for an input's value for each arm, in a form that cannot be written."""
        raise NotImplementedError

    def read_only(self, code: str) -> str:
        """Return the code for a sequence, in a form that cannot be written."""
        return f"read_only({code})"

    def value(self, name: str, arm: str = "arm") -> str:
        """Return the code for an input; for one `arm`, if it has a value for each."""
        if name in self.given:
            return self.given[name]
        row = input_named(name)
        if row.formula:
            return self.formula(row, arm)
        return arm if name == "arm" else self.read(row, arm)

    def formula(self, row: Input, arm: str) -> str:
        """Return the code that works an input out from those that its formula names."""
        return f"{row.name}_formula({', '.join(self.value(x, arm) for x in row.arguments)})"

    def call(self, owner: type, hook: str, self_: str = "self", arm: str = "arm") -> str:
        """Return the code that calls one of a class's hooks, under the hook's own name."""
        arguments = (self._argument(name, hook, arm) for name in inputs_of(owner, hook))
        return f"{hook}({', '.join([self_, *arguments])})"

    def count_play(self, arm: str = "arm") -> list[str]:
        """Return the lines that add a play of an arm to the inputs that it moves."""
        lines, given = [], self.given
        for row in MOVED_BY_PLAY:  # in order, so that each may use the new values of those before
            lines.append(f"{self.cell(row, arm)} = {row.name} = {self.formula(row, arm)}")
            self.given = self.given | {row.name: row.name}
        self.given = given
        return lines

    def _argument(self, name: str, hook: str, arm: str) -> str:
        """Return the code for one argument of a hook."""
        row = input_named(name)
        if name == "key" and name not in self.given:
            return f"fold({self.round_key}, {_DRAWS.get(hook, arm)})"
        if row.per_arm and hook not in _OF_ONE_ARM:
            return self.sequence(row)
        if name == "memory" and hook in STATING:
            return self.read_only(self.value(name))
        return self.value(name, arm)


def formulas() -> dict[str, Any]:
    """Return the functions that a binder's code calls, by name."""
    rows = [row for row in INPUTS.values() if row.formula or row.after_play]
    return {f"{row.name}_formula": row.formula or row.after_play for row in rows} | {"fold": fold}
