"""Gives a table's columns their roles: as the user says, as they are headed, or by asking."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from socialbandits.errors import require
from socialbandits.readers.cells import Row, as_amount, as_number, heading
from socialbandits.readers.columns import TITLE_ROWS, Column, column_of, headed_for
from socialbandits.readers.questions import Options, Question, ask

NONE = "none"  # in place of a column, it says that no column has the role
MOST_OFFERED = 4  # columns in one question
_LIKE_AN_ARM = r"choice|chosen|decision|^(own|my|self)?(arm|action|option|response)(own|self)?$"

Answers = Mapping[str, Mapping[str, str]]  # for each reading, the roles that it gives


class ColumnRoles:
    """A table's header, the rows below it, and the columns that have each role, such as the arm.

    Where no heading is known, the table starts at the first number in the `numeric` role.
    """

    def __init__(
        self, rows: list[Row], roles: Collection[str], given: Mapping[str, Column], numeric: str
    ) -> None:
        """Find the header, and give the `given` roles their columns."""
        self.rows, self.given = rows, given
        self.width = max(len(row.cells) for row in rows)
        self.header = _header_in(rows[:TITLE_ROWS], roles, given, numeric)
        self.subtracted: set[int] = set()
        self.roles = {role: self._columns_named(choice) for role, choice in given.items()}
        self._cells: dict[int, list[str]] = {}
        require(
            len(self.used) == sum(map(len, self.roles.values())),
            "columns gives one column two roles",
        )
        if self.header is None and (columns := self.roles.get(numeric)):
            is_number = [as_number(row.cell(columns[0])) is not None for row in rows[:TITLE_ROWS]]
            start = is_number.index(True) if any(is_number) else 1
            self.header = rows[start - 1] if start else None
        self.body = rows[rows.index(self.header) + 1 :] if self.header else rows

    @property
    def used(self) -> set[int]:
        """Return the columns that have a role."""
        return {column for columns in self.roles.values() for column in columns}

    def titles(self, kept: int = 0) -> frozenset[int]:
        """Return the numbers of the rows above the header, but for the `kept` nearest ones."""
        above = self.rows.index(self.header) if self.header else 0
        return frozenset(row.number for row in self.rows[: max(0, above - kept)])

    @property
    def unused(self) -> list[int]:
        """Return the columns that have a heading and no role."""
        headings, used = self.header.cells if self.header else [], self.used
        return [column for column, name in enumerate(headings) if name and column not in used]

    def headed(self, role: str) -> list[int]:
        """Return the unused columns whose heading suits a role, the likeliest first."""
        suitable = headed_for(self.header, role) if self.header else []
        return [column for column in suitable if column not in self.used]

    def matching(self, pattern: str) -> list[int]:
        """Return the unused columns whose heading holds the pattern."""
        return [column for column in self.unused if re.search(pattern, self.heading(column))]

    def heading(self, column: int) -> str:
        """Return a column's heading in lower case and without marks; "" if there is no header."""
        return heading(self.header.cell(column)) if self.header else ""

    def cells(self, column: int) -> list[str]:
        """Return a column's cells below the header."""
        if column not in self._cells:
            self._cells[column] = [row.cell(column) for row in self.body]
        return self._cells[column]

    def keys(self, *columns: int) -> list[tuple[str, ...]]:
        """Return each row's cells in some columns."""
        return [*zip(*map(self.cells, columns), strict=True)] if columns else [()] * len(self.body)

    def count(self, *columns: int) -> int:
        """Return how many different rows there are, going by some columns."""
        return len(set(self.keys(*columns)))

    def splits_alike(self, one: Sequence[int], other: Sequence[int]) -> bool:
        """Return whether two sets of columns sort the rows into the same groups."""
        return self.count(*one) == self.count(*other) == self.count(*one, *other)

    def name(self, *columns: int) -> str:
        """Return how the option `columns` names these columns: by heading, or else by position."""
        return "+".join(map(self._name, columns)) or NONE

    def choose(self, role: str, readings: Sequence[Sequence[int]]) -> None:
        """Give a role the columns of the only reading, or ask which of several is meant."""
        if len(readings) > 1:
            cases = {
                f"it is {self.name(*each)}" if each else "none does": {role: self.name(*each)}
                for each in readings
            }
            raise self.ask(f"which column holds the {role}?", cases)
        self.roles[role] = list(readings[0]) if readings else []

    def ask(
        self,
        question: str,
        answers: Answers | None = None,
        by_other_options: Mapping[str, Options] | None = None,
    ) -> Question:
        """Return a question about the table, whose answers add roles to those that were given."""
        options = dict(by_other_options or {}) | {
            case: {"columns": ",".join(f"{r}={c}" for r, c in {**self.given, **roles}.items())}
            for case, roles in (answers or {}).items()
        }
        return ask([self.header, *self.body[:3]] if self.header else self.rows, question, options)

    def _name(self, column: int) -> str:
        """Return a column's heading if that names it beyond doubt, or else its position."""
        name, headings = self.header.cell(column) if self.header else "", self.header
        is_plain = re.fullmatch(r"[^,=+]+", name) and not name.isdecimal() and name != NONE
        is_alone = headings and headings.cells.count(name) == 1
        return name if is_plain and is_alone else str(column + 1)

    def _columns_named(self, choice: Column) -> list[int]:
        """Return the columns of a name, of a position, or of several that + or - join."""
        header = self.header or Row(0, [])
        if isinstance(choice, int) or choice in header.cells:
            return [column_of(choice, self.header, self.width)]
        columns = []
        for term in [] if choice == NONE else map(str.strip, choice.split("+")):
            is_whole = heading(term) in header.headings and not re.fullmatch(r"\d+-\d+", term)
            for place, part in enumerate([term] if is_whole else map(str.strip, term.split("-"))):
                named = int(part) if part.isdecimal() else part
                columns.append(column_of(named, self.header, self.width))
                if place:
                    self.subtracted.add(columns[-1])
        return columns


def _header_in(
    top: list[Row], roles: Collection[str], given: Mapping[str, Column], numeric: str
) -> Row | None:
    """Return the row with the most given names or familiar headings; None if no row has any."""
    texts = [choice for choice in given.values() if isinstance(choice, str) and choice != NONE]
    parts = [part.strip() for text in texts for part in re.split("[+-]", text)]
    if any(not part.isdecimal() for part in parts):
        names = {heading(name) for name in (*texts, *parts) if not name.isdecimal()}
        return max(top, key=lambda row: len(names.intersection(row.headings)))

    def familiarity(row: Row) -> tuple[bool, int]:
        """Return whether a row heads the arm, and how many roles it heads."""
        return bool(headed_for(row, "arm")), sum(bool(headed_for(row, role)) for role in roles)

    headed = (row for row in top if headed_for(row, "arm") or headed_for(row, numeric))
    return max(headed, key=familiarity, default=None)


def find_arm(sheet: ColumnRoles) -> None:
    """Give the role of the arm to the column headed for it, or ask which of several is meant."""
    if "arm" not in sheet.roles:
        sheet.choose("arm", readings_of_the_arm(sheet))


def readings_of_the_arm(sheet: ColumnRoles) -> list[list[int]]:
    """Return the columns that could hold the arm, and that differ from one another."""
    if not (headed := sheet.headed("arm")):
        return []
    # Choice1 is as often a neighbour's choice as the player's own, unless there is a plain Choice.
    plain = [column for column in headed if not sheet.heading(column)[-1].isdigit()]
    rivals = plain or dict.fromkeys([*headed, *sheet.matching(_LIKE_AN_ARM)])
    readings: list[list[int]] = []
    for column in rivals:
        if not any(sheet.splits_alike([column], each) for each in readings):
            readings.append([column])
    return readings


def find_rewards(sheet: ColumnRoles) -> None:
    """Give the role of the reward to the column headed for it, or ask which of several is meant."""
    if "reward" in sheet.roles:
        return
    amount_in = cache(as_amount)
    readings: dict[tuple, list[int]] = {}  # by content: two columns that agree are one reading
    for column in sheet.headed("reward"):
        readings.setdefault(tuple(map(amount_in, sheet.cells(column))), [column])
    sheet.choose("reward", list(readings.values()))
