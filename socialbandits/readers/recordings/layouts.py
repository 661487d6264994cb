"""Reads the two layouts of a recording: a row for each choice, or a column for each player."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, repeat
from string import digits
from typing import NamedTuple

from socialbandits.errors import InputError, counted, require
from socialbandits.readers.cells import RESULTS, Row, as_number, heading
from socialbandits.readers.column_roles import MOST_OFFERED, ColumnRoles, readings_of_the_arm
from socialbandits.readers.columns import headed_for
from socialbandits.readers.recordings.roles import SET_COLUMNS, find_roles, numbers_in_order


class Turn(NamedTuple):
    """Where one player's part in one round is written."""

    game: str
    player: int | str  # a column, or a name
    name: str
    round: int
    row: Row
    arm: int
    reward: Sequence[int]  # the columns that add up to it
    watches: str | None = None  # the cell's text, if there is such a column
    played_by: str | None = None


def turns_in(sheet: ColumnRoles, wanted: Sequence[str], notices: list[str]) -> list[Turn]:
    """Return a turn for each player and round of a table, after giving its columns their roles."""
    if _is_side_by_side(sheet):
        return list(_side_by_side(sheet, notices))
    find_roles(sheet, wanted)
    for role in wanted:
        is_one = len(sheet.roles[role]) < 2 or role in ("game", "player", "reward")
        require(is_one, f"columns gives several for the {role}; name one")
    if not sheet.roles["round"]:
        notices.append("no column counts the rounds, so each player's rows are taken in order")
    if sheet.unused:
        taken = ",".join(f"{r}={sheet.name(*sheet.roles[r])}" for r in wanted if sheet.roles[r])
        ignored = ", ".join(map(sheet.name, sheet.unused[:12]))
        more = ", …" if len(sheet.unused) > 12 else ""
        notices.append(f"took the columns {taken}, and ignored {ignored}{more}")
    return list(_tidy(sheet))


def _tidy(sheet: ColumnRoles) -> Iterator[Turn]:
    """Return the turns of a table that has a row for each choice."""
    roles, rows = sheet.roles, sheet.body
    for column in roles["player"]:
        if "" in (cells := sheet.cells(column)):
            raise InputError(f"{rows[cells.index('')].at(column)}: the player is missing; fill it")
    games = list(map(" / ".join, sheet.keys(*roles["game"])))
    players = [" / ".join(key) or "1" for key in sheet.keys(*roles["player"])]
    names = {x: x if heading(x).startswith("player") else f"player {x}" for x in set(players)}
    in_order = numbers_in_order(zip(games, players, strict=True))
    rounds = _rounds(rows, *roles["round"]) if roles["round"] else in_order
    notes = [
        sheet.cells(*roles[role]) if roles.get(role) else repeat(None)
        for role in ("watches", "played_by")
    ]
    places = repeat(roles["arm"][0]), repeat(roles["reward"])
    return map(Turn, games, players, map(names.__getitem__, players), rounds, rows, *places, *notes)


def _rounds(rows: list[Row], column: int) -> list[int]:
    """Return each row's round, or raise `InputError` at a cell that is not a whole number."""
    rounds, number_in = [], cache(as_number)
    for row in rows:
        number = number_in(text := row.cell(column))
        if number is None or not number.is_integer() or number < 0:
            raise InputError(f'{row.at(column)}: "{text}" is not a round number')
        rounds.append(int(number))
    return rounds


def _is_side_by_side(sheet: ColumnRoles) -> bool:
    """Return whether each player has a column. Any that are headed get the role `arm`."""
    if "arm" in sheet.given:
        return len(sheet.roles["arm"]) > 1
    arms, rewards, rounds = map(sheet.headed, ("arm", "reward", "round"))
    if not arms or sheet.given or sheet.headed("player"):
        return not (arms or sheet.given)
    stems = {column: sheet.heading(column).rstrip(digits) for column in sheet.unused}
    arms = sorted(column for column in arms if stems[column] == stems[arms[0]])
    if len(arms) == 1:
        is_plain = len(stems) == 1 + len(rewards[:1])
    else:
        # All else must come once for each player too, and a row must not be a person.
        each = Counter(stem for column, stem in stems.items() if column not in rounds[:1])
        has_names = not sheet.heading(0) and as_number(sheet.body[0].cell(0) or "0") is None
        is_plain = set(each.values()) == {len(arms)} and not has_names
        if not is_plain or (len(arms) > max(len(sheet.body), 8) and not rounds):
            answers = {"each player has a column, and each round a row": {"arm": sheet.name(*arms)}}
            for name in [sheet.name(*own) for own in readings_of_the_arm(sheet)][-MOST_OFFERED:]:
                answers[f"a row is one player's, who chose {name}"] = {"arm": name}
            raise sheet.ask("which columns hold the players' own choices?", answers)
    if is_plain:
        sheet.roles["arm"] = arms
    return is_plain


def _side_by_side(sheet: ColumnRoles, notices: list[str]) -> Iterator[Turn]:
    """Yield the turns of a table that has a row for each round and a column for each player."""
    require(
        not sheet.given.keys() - {"arm", "round"},
        "with a column of arms for each player, columns takes only arm and round",
    )
    rows = sheet.rows
    if "arm" in sheet.roles:
        start = rows.index(sheet.header) if sheet.header else 0
        body, columns, results = sheet.body, sheet.roles["arm"], sheet.headed("reward")
        counter = sheet.roles.get("round", sheet.headed("round")[:1])
    else:
        # Only letters are then taken for arms: numbers could as well be rewards.
        letters = (i for i, row in enumerate(rows) if any(_is_letter(c) for c in row.cells))
        if (first := next(letters, None)) is None:
            raise sheet.ask(f"no plays were found: which column holds the arm? {SET_COLUMNS}")
        start, body = first, rows[first:]
        counter = headed_for(rows[start - 1], "round")[:1] if start else []
        filled = {c for row in body for c, cell in enumerate(row.cells) if cell} - {*counter}
        results = [c for c in filled if heading(body[0].cell(c)) in RESULTS]
        columns = sorted(filled - {*results})
        if any(body[0].cell(column)[:1].isdigit() for column in columns):
            raise sheet.ask(f"which column holds the arm? {SET_COLUMNS}")
    rewards = _rewards_of(columns, results)
    paid = [column for own in rewards for column in own]
    sheet.roles = {"arm": columns, "reward": paid, "round": counter}
    names = rows[start - 1] if start else Row(0, [])
    rounds = _rounds(body, counter[0]) if counter else range(1, len(body) + 1)
    for row, number in zip(body, rounds, strict=True):
        for position, (column, reward) in enumerate(zip(columns, rewards, strict=True), 1):
            name = names.cell(column) or f"player {position}"
            yield Turn("", column, name, number, row, column, reward)
    if gaps := [row for row, after in pairwise(body) if after.number > row.number + 1]:
        notices.append(
            f"skipped blank rows in {counted(len(gaps), 'place')} among the plays, first after row "
            f"{gaps[0].number}; if that is a gap in the play, fill it in"
        )


def _rewards_of(arms: list[int], results: list[int]) -> list[list[int]]:
    """Return each player's column of rewards: in the same order, or else right beside the arm."""
    if len(results) == len(arms) and arms == sorted(arms):
        return [[column] for column in sorted(results)]
    return [[arm + 1] if arm + 1 in results else [] for arm in arms]


def _is_letter(cell: str) -> bool:
    """Return whether a cell is a single letter."""
    return len(cell) == 1 and cell.isalpha()
