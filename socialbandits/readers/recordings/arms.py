"""Decides which arm each recorded choice means, and which values stand for no choice."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

from socialbandits.core.graph import natural_key, plain_form
from socialbandits.errors import counted, require
from socialbandits.readers.cells import as_number, heading
from socialbandits.readers.questions import Options, Question, ask

MOST_UNLISTED = 200  # arms; more are taken for a wrong column
_NO_CHOICE = (
    r"miss(ed|ing)?|timed?out|(too)?late|tooslow|skip(ped)?|no(ne|thing|resp.*|choice|answer)"
)
_SIDES = (["LEFT", "RIGHT"], ["L", "R"], ["LEFT", "MIDDLE", "RIGHT"])
_ENOUGH_PAID = 3  # rewards of every other arm, beside which an arm that never paid stands out


def arm_name(text: str) -> str:
    """Return an arm's name in one spelling: the same for 1 and 1.0, and for left and LEFT."""
    number = as_number(text)
    is_whole = number is not None and number.is_integer()
    return str(int(number or 0)) if is_whole else plain_form(text).upper() or text


def is_no_choice(name: str) -> bool:
    """Return whether a name is a word for a choice that was not made, such as "timeout"."""
    return bool(re.fullmatch(f"({_NO_CHOICE})(trial|response)?", heading(name)))


def _usual_number(name: str) -> int | None:
    """Return the arm that a name usually means, counting from A or from 0; None for a word."""
    if _is_letter(name):
        return ascii_uppercase.index(name)
    return int(name) if name.isdecimal() else None


def _is_letter(name: str) -> bool:
    """Return whether the name is one capital letter."""
    return len(name) == 1 and name in ascii_uppercase


@dataclass(frozen=True)
class ArmNames:
    """The values in a recording's column of arms, as `arm_name` writes them."""

    first_uses: dict[str, tuple[str, str]] = field(default_factory=dict)  # the place and the text
    order: tuple[str, ...] | None = None  # in the order of the means, if not the usual one
    missed: tuple[str, ...] = ()  # the codes that the user gave
    is_own_order: bool = False  # the names gave the order, and not the user

    def number(self, name: str) -> int | None:
        """Return the arm, from 0, that a name means, or None if it means none."""
        if self.order is None:
            return _usual_number(name)
        return self.order.index(name) if name in self.order else None

    @property
    def played(self) -> list[str]:
        """Return the names that occur in the recording, in natural order."""
        return sorted(self.first_uses, key=natural_key)

    def for_arms(self, arms: int) -> "ArmNames":
        """Return these names matched to a bandit of so many arms, or ask which is which."""
        played = self.played
        if self.order is not None or "0" in played:
            return self
        if all(map(str.isdecimal, played)) and (highest := int(played[-1])) <= arms:
            from_0, from_1 = ([str(n + first) for n in range(arms)] for first in (0, 1))
            if highest == arms:
                return replace(self, order=tuple(from_1), is_own_order=True)
            answers = {"they count from 0": {"arms": from_0}, "they count from 1": {"arms": from_1}}
            question = f"neither 0 nor {arms} is ever played. Do the arms count from 0 or from 1?"
            raise ask((), question, answers)
        usual = [_usual_number(name) for name in played]
        if len(played) != arms or any(number is not None and number < arms for number in usual):
            return self  # `check_fit` refuses any that has no number
        if order := _own_order(played):
            return replace(self, order=tuple(order), is_own_order=True)
        raise self._ask_for_order(arms)

    def notices(self) -> list[str]:
        """Return a notice of which name is which arm, if that was inferred from the names."""
        mapping = ", ".join(f'"{name}" is arm {n}' for n, name in enumerate(self.order or ()))
        return [f"{mapping}, in the order of the means"] if self.is_own_order else []

    def check_fit(self, played: Collection[str], arms: int) -> None:
        """Raise unless each of these names is one of so many arms, and no two are the same."""
        require(
            self.order is None or len(self.order) <= arms,
            f"arms names {len(self.order or ())} arms, and there are {arms} means",
        )
        numbers = {name: self.number(name) for name in self.first_uses}
        strays = [x for x, n in numbers.items() if n is None or (n >= arms and x in played)]
        if not self.order and any(map(_is_letter, numbers)) and any(map(str.isdecimal, numbers)):
            strays = strays or _odd_ones(self.played) or list(numbers)
        if not strays:
            return
        codes = strays if self.order else _odd_ones(self.played) or strays
        if not self.order and len(numbers) > arms + 2:
            raise ask(
                (),
                f"the file has {len(numbers):,} arms, and there are {counted(arms, 'mean')}. Give "
                "a mean for each arm, or name the right column with --columns arm=COLUMN",
            )
        if self.order or len(numbers) > arms or _odd_ones(self.played):
            place, text = self.first_uses[codes[0]]
            known = f"the arms are {', '.join(self.order or ())}"
            known = known if self.order else f"there are {counted(arms, 'mean')}"
            question = f'{place}: unknown arm "{text}"; {known}. If it is one more, add it'
            raise self._ask_about(codes, question, {})
        raise self._ask_for_order(arms)

    def as_played(self, paid: Mapping[str, int]) -> "ArmNames":
        """Return these names with the played arms taken as all there are, or ask if in doubt.

        `paid` counts each one's rewards other than 0 and the lowest of all.
        """
        played, place = self.played, next(iter(self.first_uses.values()))[0]
        require(
            len(played) <= MOST_UNLISTED,
            f"{place.rpartition(': row')[0]}: the column of arms has {len(played):,} different "
            "values; name the right one with --columns arm=COLUMN, or list the arms with --arms",
        )
        require(
            len(played) > 1,
            f'only the arm "{played[0]}" is ever played, so the file does not show how many there '
            f"were; list them all, as in --arms {played[0]},…",
        )
        answers: dict[str, Options] = {"these are all the arms": {"arms": played}}
        if whole := _with_gaps_filled(played):
            answers["nobody played the others"] = {"arms": whole}
        if codes := _odd_ones(played) or _never_paid(played, paid):
            place, text = self.first_uses[codes[0]]
            question = f'{place}: the file has {", ".join(played)}. Is "{text}" an arm?'
            raise self._ask_about(codes, question, answers)
        if whole:
            raise ask((), f"only {', '.join(played)} are played. Were there other arms?", answers)
        return replace(self, order=tuple(played))

    def _ask_about(
        self, codes: list[str], question: str, others: Mapping[str, Options]
    ) -> Question:
        """Return a question that adds to `others` the answer that `codes` stand for no choice.

        Among numbers, 0 is offered too, since it is as likely a code as the one that stands out.
        """
        answers, readings = dict(others), [codes]
        if as_number(codes[0]) is not None and "0" in self.first_uses.keys() - (self.order or ()):
            readings.append(["0"])
        for names in readings:
            written = [self.first_uses[name][1] for name in names]
            case = f"{' or '.join(written)} stands for no choice"
            answers[case] = {"missed": [*self.missed, *written]}
        return ask((), question, answers)

    def _ask_for_order(self, arms: int) -> Question:
        """Return the question of which recorded arm has which of the bandit's means."""
        played = self.played
        question = f"the file has {', '.join(played)}. Which arm has which of the {arms} means?"
        if len(played) < arms:
            return ask((), f"{question} List all the arms in the order of the means, with --arms")
        orders = played, played[::-1]
        answers = {f"they are {', '.join(each)} in turn": {"arms": each} for each in orders}
        if arms > 2:
            question += " List them in any other order likewise"
        if codes := _odd_ones(played):
            return self._ask_about(codes, question, answers)
        return ask((), question, answers)


def _own_order(played: list[str]) -> list[str] | None:
    """Return the arms in the order that their names show, as arm1 and arm2 do, or None."""
    parts = [re.fullmatch(r"(.*\D)\d+|(.+[\W_])[A-Z]", name) for name in played]
    stems = {part and (part[1] or part[2]) for part in parts}
    if len(stems) == 1 and stems.isdisjoint({None, "-"}):
        return played
    return next((sides for sides in _SIDES if set(sides) == set(played)), None)


def _odd_ones(played: list[str]) -> list[str]:
    """Return the names that look like codes for no choice: by meaning, or as unlike the rest."""
    named = [x for x in played if is_no_choice(x)]
    kinds = {name: _kind_of(name, len(played)) for name in played}
    usual, count = Counter(kinds.values()).most_common(1)[0]
    return named or [name for name, kind in kinds.items() if kind != usual and count > 1]


def _kind_of(name: str, arms: int) -> str:
    """Return a name's kind: a letter, word or sign, or a negative, small or large number."""
    if (number := as_number(name)) is None:
        return "letter" if _is_letter(name) else "word" if name[0].isalpha() else "sign"
    return "negative" if number < 0 else "count" if number <= 2 * arms else "number"


def _never_paid(played: list[str], paid: Mapping[str, int]) -> list[str]:
    """Return, in a list, the one arm named 0 or a word that never paid: it may mean no choice."""
    poor = [name for name in played if paid.get(name, 0) < _ENOUGH_PAID]
    if len(played) < 3 or len(poor) != 1 or paid.get(poor[0]):
        return []
    return poor if poor[0] == "0" or _kind_of(poor[0], len(played)) == "word" else []


def _with_gaps_filled(played: Sequence[str]) -> list[str]:
    """Return the full run of arms if some between were never played: A, B, C for A and C.

    The list is empty if there is no gap, or the names are no such run.
    """
    first = 0 if played[0] == "0" else 1
    for run in (list(ascii_uppercase), [str(n) for n in range(first, 2 * len(played) + 1)]):
        if set(played) <= set(run[: 2 * len(played)]):
            whole = run[: run.index(played[-1]) + 1]
            return whole if len(whole) > len(played) else []
    return []
