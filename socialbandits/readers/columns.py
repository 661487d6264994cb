"""Finds a column by the name or position that a user gives, or by a heading that shows its role."""

from collections.abc import Collection, Mapping
from string import digits

from socialbandits.errors import InputError, require, unknown
from socialbandits.readers.cells import Row, heading

Column = str | int  # a name, or a position from 1
Columns = Mapping[str, Column] | str  # by role; as text, "player=person,arm=3"

TITLE_ROWS = 20  # a header lies within so many
# For each role, the headings that are taken for it, the likeliest first.
HEADINGS = {
    "round": ("round", "trial", "t", "step"),
    "player": ("player", "agent", "participant", "subject", "seat", "person", "subj"),
    "game": ("game", "room", "block", "team", "group", "session"),
    "arm": ("arm", "action", "choice", "decision", "machine", "sidechoice"),
    "reward": ("reward", "result", "payoff", "outcome", "observedreward"),
}
OF_THE_LAB = {"watches": ("watches",), "played_by": ("playedby",)}


def column_of(choice: Column, header: Row | None, width: int) -> int:
    """Return the column, from 0, of a name or a position from 1, or raise `InputError`."""
    if isinstance(choice, int):
        require(1 <= choice <= width, f"there is no column {choice}; count from 1 to {width}")
        return choice - 1
    if header is None:
        raise InputError(f'there is no header with the column "{choice}"; give its position')
    if choice in header.cells:
        return header.cells.index(choice)
    if heading(choice) not in header.headings:
        raise unknown("column", choice, header.filled)
    return header.headings.index(heading(choice))


def headed_for(header: Row, role: str) -> list[int]:
    """Return the columns whose heading suits a role, the likeliest first."""
    names = [name.rstrip(digits) for name in header.headings]
    endings = ("",) if role in ("arm", "reward") else ("", "id", "number", "num", "nr", "index")
    suitable = [word + ending for ending in endings for word in (HEADINGS | OF_THE_LAB)[role]]
    return [column for word in suitable for column, name in enumerate(names) if name == word]


def given_columns(columns: Columns | None, roles: Collection[str]) -> dict[str, Column]:
    """Return the option `columns` as a dict by role, or raise `InputError` at an unknown role."""
    if isinstance(columns, str):
        pairs = [[side.strip() for side in pair.split("=", 1)] for pair in columns.split(",")]
        require(
            all(len(pair) == 2 and all(pair) for pair in pairs) and len(dict(pairs)) == len(pairs),
            f'columns is "{columns}"; give each role once, as in arm=machine,reward=5',
        )
        columns = {role: int(name) if name.isdecimal() else name for role, name in pairs}
    for role in columns or ():
        if role not in roles:
            raise unknown("role of a column", role, roles)
    return dict(columns or {})
