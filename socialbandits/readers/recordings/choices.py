"""Turns a recording's turns into each player's choices: repeats, missed rounds and rewards."""

import re
from collections.abc import Callable, Collection
from functools import cache

from socialbandits.core.graph import plain_form
from socialbandits.errors import InputError, counted
from socialbandits.readers.cells import MISSING, as_amount, check_decimal_marks
from socialbandits.readers.column_roles import ColumnRoles
from socialbandits.readers.questions import Question
from socialbandits.readers.recordings.arms import ArmNames, arm_name
from socialbandits.readers.recordings.layouts import Turn
from socialbandits.readers.recordings.players import Choice, RecordedPlayer
from socialbandits.readers.recordings.roles import ways_to_tell_apart


def by_player(turns: list[Turn], sheet: ColumnRoles, notices: list[str]) -> list[list[Turn]]:
    """Return each player's turns in one game, in order. A row that is repeated counts once."""
    players: dict[tuple, dict[int, Turn]] = {}
    repeats = []
    for turn in turns:
        earlier = players.setdefault((turn.game, turn.player), {}).setdefault(turn.round, turn)
        if earlier is not turn:
            if _what_it_says(turn) != _what_it_says(earlier):
                raise _clash(sheet, earlier, turn)
            repeats.append((earlier, turn))
    # So many are more likely other players, or other games, that went the same way.
    if 3 * len(repeats) >= len(turns) and any(a.row.cells != b.row.cells for a, b in repeats):
        raise _clash(sheet, *repeats[0])
    if repeats:
        notices.append(
            f"left out {counted(len(repeats), 'repeated choice')}, the first being row "
            f"{repeats[0][1].row.number}, which says the same as row {repeats[0][0].row.number}"
        )
    _check_spellings(players)
    return [[own[number] for number in sorted(own)] for own in players.values()]


def _what_it_says(turn: Turn) -> tuple:
    """Return a turn's arm, reward, neighbours and maker, by which repeated rows are compared."""
    cells = (arm_name(turn.row.cell(column)) for column in (turn.arm, *turn.reward))
    return *cells, turn.watches, turn.played_by


def _clash(sheet: ColumnRoles, earlier: Turn, turn: Turn) -> Question:
    """Return the question for two rows in which one player plays the same round."""
    both = "".join(
        f"\n  row {x.row.number}: {' | '.join(x.row.cells)}"[:90] for x in (earlier, turn)
    )
    return sheet.ask(
        f"row {turn.row.number}: {turn.name} already played round {turn.round} in row "
        f"{earlier.row.number}:{both}\nDelete the row that is wrong. If a column tells players or "
        "games apart, name it, as in --columns player=name,game=room+block",
        ways_to_tell_apart(sheet) if "player" in sheet.roles else {},
    )


def _check_spellings(players: dict[tuple, dict[int, Turn]]) -> None:
    """Raise `InputError` if one player or game seems to be written in two ways, as Ann and ann."""
    spellings: dict[tuple, tuple] = {}
    for key, own in players.items():
        other = spellings.setdefault(tuple(map(plain_form, key)), key)
        if other != key and not own.keys() & players[other].keys():
            raise InputError(
                f'row {next(iter(own.values())).row.number}: "{" ".join(map(str, key)).strip()}" '
                "is written in another case or form above; write it one way"
            )


def check_no_reward_is_a_code(sheet: ColumnRoles, players: list[RecordedPlayer]) -> None:
    """Raise if a reward such as -999 lies so far from all others that it may mean none."""
    cells = {cell for column in sheet.roles["reward"] for cell in sheet.cells(column)}
    for code in sorted(cell for cell in cells if re.fullmatch(r"-99+|999+", cell)):
        choices = [choice for player in players for choice in player.choices if choice.reward]
        coded = [choice for choice in choices if choice.reward == int(code)]
        others = [abs(choice.reward or 0) for choice in choices if choice.reward != int(code)]
        if coded and others and abs(int(code)) > 10 * max(others):
            raise InputError(
                f"row {coded[0].row}: the reward {code} is far from all others. If it stands for "
                f"none, empty the cell; if it was paid, write it as {code}.0"
            )


def choice_reader(
    sheet: ColumnRoles, turns: list[Turn], names: ArmNames
) -> Callable[[Turn], Choice | None]:
    """Return a function that gives a turn's choice, and notes each new arm in `names`."""
    check_decimal_marks({turn.row.cell(column) for turn in turns for column in turn.reward})
    name_of, amount_in = cache(arm_name), cache(as_amount)
    codes, listed = {arm_name(code) for code in names.missed}, names.order or ()

    def read(turn: Turn) -> Choice | None:
        """Return the choice that a turn holds, or None if the round was missed."""
        row = turn.row
        name = name_of(text := row.cell(turn.arm))
        if name in codes or (text in MISSING and name not in listed):
            return None
        if name not in names.first_uses:
            names.first_uses[name] = row.at(turn.arm), text
        reward = _reward(turn, sheet.subtracted, amount_in)
        return Choice(turn.round, name, reward, row.number, turn.arm, turn.watches, turn.played_by)

    return read


def _reward(
    turn: Turn, subtracted: Collection[int], amount_in: Callable[[str], float | None]
) -> float | None:
    """Return the sum of a turn's reward columns, or None. Beside a gain, an empty loss is 0."""
    total = None
    for column in turn.reward:
        if not (text := turn.row.cell(column)):
            continue
        if text in MISSING:
            return None
        if (amount := amount_in(text)) is None:
            raise InputError(
                f'{turn.row.at(column)}: unknown result "{text}"; use Win, Loss or a number'
            )
        total = (total or 0.0) + (-amount if column in subtracted else amount)
    return total
