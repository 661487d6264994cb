"""A number that differs between agents, as a study describes it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge

from socialbandits.core.components import Component, Mean, Spread
from socialbandits.errors import InputError, require

_DEFAULTS: dict[str | None, dict[str, Any]] = {
    "uniform": {"low": 0.0, "high": 1.0, "link": None},
    "normal": {"mean": 0.0, "sd": 1.0, "link": None},
    "student": {"mean": 0.0, "sd": 1.0, "df": 14.0, "link": None},
    "among": {"values": None},
    None: {"attribute": None},
}


@dataclass(frozen=True)
class Draw(Component):
    """Gives each agent a number for a whole run: a trait, or a parameter of a policy.

    Attributes:
        draw: `"uniform"`, `"normal"`, `"student"`, or `"among"` to deal out `values`.
        low: The lower end of a uniform draw, or of another with a logistic link; 0 by default.
        high: Its upper end; 1 by default.
        mean: The others give `mean + sd · X`, for a standard X. It is 0 by default.
        sd: 1 by default.
        df: Student's degrees of freedom; 14 by default.
        link: `"exp"` makes the draw positive, and `"logistic"` puts it between 0 and 1.
        attribute: In place of all the rest, the node attribute that holds the number.
        values: The numbers to deal out, each once before any comes again. An agent gets the same
            position in all lists of one length, so they can describe people.

    Examples:
        >>> import socialbandits as sb
        >>> policy = sb.TargetUCB(c=sb.Draw("uniform", low=2, high=4))
        >>> traits = {"age": sb.Draw(attribute="age")}
    """

    role = "draw"
    draw: Literal["uniform", "normal", "student", "among"] | None = None
    _: KW_ONLY
    low: Mean | None = None
    high: Mean | None = None
    mean: Mean | None = None
    sd: Spread | None = None
    df: Annotated[float, Ge(1)] | None = None
    link: Literal["exp", "logistic"] | None = None
    attribute: str | None = None
    values: tuple[Mean, ...] | None = None

    def validate(self) -> None:
        """Raise `InputError` if a key is not one of this kind of draw, and fill in defaults."""
        require(
            (self.draw is None) != (self.attribute is None),
            'give either a draw, as in { draw = "uniform" }, or a node attribute, '
            'as in { attribute = "age" }',
        )
        own, what = _DEFAULTS[self.draw], f"a {self.draw} draw" if self.draw else "an attribute"
        ends = ("low", "high") if self.link == "logistic" else ()
        for name in self.to_table().keys() - {"draw", *own, *ends}:
            raise InputError(f"{what} takes no {name}; its keys are {', '.join(own)}")
        for name, default in own.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, default)
        require(self.draw != "among" or self.values, "list the numbers to deal out as draw.values")
        low, high = self._ends
        require(low <= high, f"draw.low is {low}, above draw.high ({high}); swap them")

    @property
    def _ends(self) -> tuple[float, float]:
        """Return `low` and `high`, which are 0 and 1 by default."""
        return self.low or 0.0, 1.0 if self.high is None else self.high


def as_draw(value: Any) -> Draw:
    """Return a `Draw`, or a table of its keys, as a `Draw`."""
    if isinstance(value, Draw):
        return value
    require(
        isinstance(value, Mapping),
        f'{value!r} is not a draw; write {{ draw = "uniform" }} or {{ attribute = "age" }}',
    )
    return Draw.from_table(value)
