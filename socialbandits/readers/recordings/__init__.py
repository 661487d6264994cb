"""Reads recorded play: who chose which arm in each round of each game."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import isclose
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from socialbandits.core.garbage_collection import without_collecting
from socialbandits.core.input_files import InputFile, UsedColumns, read_file
from socialbandits.errors import InputError, counted, located, require
from socialbandits.readers.cells import as_number
from socialbandits.readers.column_roles import ColumnRoles
from socialbandits.readers.columns import HEADINGS, Column, Columns, given_columns
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.questions import Question
from socialbandits.readers.recordings.arms import ArmNames, arm_name
from socialbandits.readers.recordings.choices import (
    by_player,
    check_no_reward_is_a_code,
    choice_reader,
)
from socialbandits.readers.recordings.layouts import Turn, turns_in
from socialbandits.readers.recordings.players import RecordedPlayer
from socialbandits.readers.recordings.roles import ask_for_rewards, ask_who_saw_whom
from socialbandits.readers.tables import read_table

_MISSED_IN_A_REPLAY = "a replay skips them, and plays the choices in order"
_MISSED_IN_A_FIT = "such a round counts as time, and the player still sees the others"
UNKNOWN = "?"  # in the column watches

Codes = Sequence[str | int] | str | int


class NoPlays(InputError):
    """A recording has a header and no choice, as when a lab's game was never played."""


@dataclass
class GameSpan:
    """One game's first and last round, its players who made no choice, and its arms' chances."""

    first: int  # round
    last: int
    idle: list[str]  # the labels of those who made no choice
    chances: tuple[float, ...] = ()  # of a win on the arms A, B and so on, as a lab exports them

    def means(self, arms: Sequence[str] | None, given: Sequence[float]) -> Sequence[float]:
        """Return the means of these arms: the game's own chances if it has them, or those given."""
        chances = dict(zip(ascii_uppercase, self.chances, strict=False))
        if not chances or set(arms or chances) != set(chances):
            return given
        own = [chances[arm] for arm in arms or chances]
        require(
            not given or (len(given) == len(own) and all(map(isclose, given, own))),
            f"the file gives the chances {', '.join(map(str, own))}, and the means are "
            f"{', '.join(map(str, given))}; leave the means out",
        )
        return own


@dataclass(frozen=True)
class RecordingFile:
    """What was read from a file of recorded play: its players, its games and any notices."""

    path: Path
    players: list[RecordedPlayer]  # in the file's order; someone who plays two games comes twice
    notices: list[str]
    only_game: str  # its name, if there is just one
    games: dict[str, GameSpan]  # by `Player.game`
    used: UsedColumns
    # What to ask if the answer is needed, and the file does not give it.
    who_saw_whom: Callable[[], Question | None]
    which_rewards: Callable[[], Question]

    def player(self, position: int) -> RecordedPlayer:
        """Return the player at a position in the file, from 1, or raise `InputError`."""
        require(
            position <= len(self.players),
            f"{self.path} has {counted(len(self.players), 'player')}, so there is no player "
            f"{position}; count by position in the file, from 1",
        )
        return self.players[position - 1]


def read_recording(
    path: Path,
    columns: Columns | None = None,
    arms: Sequence[str | int] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missed: Codes | None = None,
    to_fit: bool = False,
) -> RecordingFile:
    """Return the players and choices in a file, or raise a `Question` if it is ambiguous.

    `columns` gives columns their roles, `arms` lists the arms in order, and `missed` gives the
    codes for no choice. `to_fit` also reads who watches whom.
    """
    with located(path):
        given = tuple(given_columns(columns, _roles(to_fit)).items())
        order = tuple(arm_name(str(arm).strip()) for arm in arms) if arms else None
        require(not order or len(set(order)) == len(order), "arms names an arm twice")
        listed: Any = [missed] if isinstance(missed, str | int) else missed or ()
        codes = tuple(str(code).strip() for code in listed)
        for code in codes:
            require(arm_name(code) not in (order or ()), f'"{code}" is in both arms and missed')
        how = given, order, codes, separator, encoding, to_fit
        return replace(_read(read_file(path), *how), path=path)


def _roles(to_fit: bool) -> list[str]:
    """Return the roles that a recording's columns can have."""
    return [*HEADINGS, "played_by", *(["watches"] if to_fit else [])]


@lru_cache(maxsize=1)  # a study asks for the same file once for each of its players
@without_collecting()  # which would take half of the time on a long file
def _read(
    file: InputFile,
    given: tuple[tuple[str, Column], ...],
    order: tuple[str, ...] | None,
    missed: tuple[str, ...],
    separator: str | None,
    encoding: str | None,
    to_fit: bool,
) -> RecordingFile:
    """Return the recording in a file, given options that are checked and hashable."""
    content = FileContent(file.data, encoding)
    place, table = read_table(content, separator)
    sheet = ColumnRoles(table.rows, _roles(to_fit), dict(given), numeric="round")
    if not sheet.body:
        raise NoPlays("there are no plays below the header")
    notices = content.notices
    chances = sheet.matching("^chance[a-z]$")
    if ascii_uppercase.startswith("".join(sheet.heading(c)[-1] for c in chances).upper()):
        sheet.roles["chances"] = chances
    turns = turns_in(sheet, _roles(to_fit), notices)
    names, players, games = ArmNames({}, order, missed), [], _listed(turns, sheet)
    read = choice_reader(sheet, turns, names)
    for own in by_player(turns, sheet, notices):
        name, game = own[0].name, own[0].game
        label = own[0].player if isinstance(own[0].player, str) else name
        if choices := [choice for choice in map(read, own) if choice]:
            players.append(RecordedPlayer(name, game, choices, names, label, games[game].first))
        else:
            notices.append(f"left out {name}, who made no choice")
            games[game].idle.append(label)
    if not players:
        raise NoPlays("there are no plays below the header")
    if to_fit:
        check_no_reward_is_a_code(sheet, players)
    only_game = ""
    if len({player.game for player in players}) == 1:
        only_game = players[0].game
        players = [replace(player, game="") for player in players]
        games = {"": games[only_game]}
    notices += _absences(players, games, to_fit)
    titles = sheet.titles(kept=0 if "player" in sheet.roles else 1)  # names may stand above columns
    used = UsedColumns({place: frozenset(sheet.used)}, table.separator, encoding, titles=titles)
    asked = partial(_who_saw_whom, sheet), partial(ask_for_rewards, sheet)
    return RecordingFile(Path(file.name), players, notices, only_game, games, used, *asked)


def _who_saw_whom(sheet: ColumnRoles) -> Question | None:
    """Return the question of who saw whom, or None if the file shows it.

    Players who have a column each, in one row, played together.
    """
    if "player" not in sheet.roles:
        return None
    if not (watches := sheet.roles["watches"]):
        return ask_who_saw_whom(sheet)
    return ask_who_saw_whom(sheet, is_unknown=True) if UNKNOWN in sheet.cells(*watches) else None


def _listed(turns: list[Turn], sheet: ColumnRoles) -> dict[str, GameSpan]:
    """Return each game's span of rounds and its arms' chances, by its name."""
    by_game: dict[str, list[Turn]] = {}
    for turn in turns:
        by_game.setdefault(turn.game, []).append(turn)
    columns = sheet.roles.get("chances", [])
    games = {}
    for game, own in by_game.items():
        rounds = [turn.round for turn in own]
        games[game] = GameSpan(min(rounds), max(rounds), [], _chances(own, columns))
    return games


def _chances(turns: list[Turn], columns: list[int]) -> tuple[float, ...]:
    """Return a game's chance of a win on each arm; none if they change, or a win does not pay 1."""
    if len(columns) < 2 or len({tuple(map(turn.row.cell, columns)) for turn in turns}) > 1:
        return ()
    chances: Any = tuple(as_number(turns[0].row.cell(column)) for column in columns)
    paid = {as_number(turn.row.cell(column)) for turn in turns for column in turn.reward}
    return chances if paid <= {0, 1, None} and None not in chances else ()


def _absences(
    players: list[RecordedPlayer], games: dict[str, GameSpan], to_fit: bool
) -> Iterator[str]:
    """Yield notices of the players who missed rounds, and of those who dropped out."""
    gaps = [p.choices[-1].round - p.first_round + 1 - len(p.choices) for p in players]
    if missing := [player for player, gap in zip(players, gaps, strict=True) if gap]:
        yield (
            f"{counted(len(missing), 'player')} missed {counted(sum(gaps), 'round')} in all, the "
            f"first being {missing[0].name}; {_MISSED_IN_A_FIT if to_fit else _MISSED_IN_A_REPLAY}"
        )
    if early := [p for p in players if p.choices[-1].round < games[p.game].last]:
        yield (
            f"{counted(len(early), 'player')} dropped out before the game's end, the first being "
            f"{early[0].name} after round {early[0].choices[-1].round}"
        )
