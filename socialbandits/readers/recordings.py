"""Recorded play: a column for each player, or a tidy table of round, player and arm."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import digits

from socialbandits.errors import InputError, counted, located, require
from socialbandits.readers.cells import HEADINGS, Row, as_number, at, heading, read_rows

_RESULTS = {"win": 1.0, "loss": 0.0, "lose": 0.0, "true": 1.0, "false": 0.0}


@dataclass
class Player:
    path: Path
    name: str
    arms: list[int] = field(default_factory=list)
    rewards: list[float | None] = field(default_factory=list)
    places: list[tuple[int, int, str]] = field(default_factory=list)  # row, column and text

    def add(self, row: Row, column: int, reward_column: int | None) -> None:
        self.arms.append(_arm(row, column))
        self.rewards.append(None if reward_column is None else _reward(row, reward_column))
        self.places.append((row.number, column, row.cell(column)))

    def check_fit(self, arms: int, rounds: int | None) -> None:
        with located(self.path):
            for arm, (row, column, text) in zip(self.arms, self.places, strict=True):
                last = (
                    f"0 to {arms - 1}" if text[0].isdigit() else f"A to {chr(64 + min(arms, 26))}"
                )
                require(arm < arms, f'{at(row, column)}: unknown arm "{text}"; the arms are {last}')
            require(
                len(self.arms) >= (rounds or 0),
                f"{at(*self.places[-1][:2])}: {self.name} ends after "
                f"{counted(len(self.arms), 'round')}, and {rounds} are asked for; "
                "play fewer rounds, or fill in any that are missing",
            )


@dataclass(frozen=True)
class Recording:
    path: Path
    players: list[Player]
    notices: list[str]

    def player(self, position: int) -> Player:
        require(
            position <= len(self.players),
            f"{self.path} has {counted(len(self.players), 'player')}, so there is no player "
            f"{position}; count by position in the file, from 1",
        )
        return self.players[position - 1]


def read_recording(path: Path) -> Recording:
    notices: list[str] = []
    with located(path):
        rows = read_rows(path)
        header = next((i for i, row in enumerate(rows[:20]) if _columns(row, "arm")), None)
        if (
            header is not None
            and _columns(rows[header], "round", "player")
            and _is_tidy(rows[header])
        ):
            players = _tidy(path, rows[header], rows[header + 1 :])
        else:
            players, notices = _side_by_side(path, rows, header)
        require(players and players[0].arms, "there are no plays below the header")
    texts = {text for player in players for _, _, text in player.places}
    if all(text[0].isdigit() for text in texts) and all(0 not in p.arms for p in players):
        notices.append("arms are numbered from 0, and arm 0 is never played; check the numbering")
    return Recording(path, players, [f"{path}: {notice}" for notice in notices])


def _columns(row: Row, *roles: str) -> list[int]:
    names = [name for role in roles for name in HEADINGS[role]]
    return [
        column for column, cell in enumerate(row.cells) if heading(cell).rstrip(digits) in names
    ]


def _is_tidy(header: Row) -> bool:
    return len(_columns(header, "arm")) == 1


def _one_column(header: Row, role: str) -> int | None:
    """If several names fit, the first in our list wins."""
    found = {
        heading(header.cells[column]).rstrip(digits): column for column in _columns(header, role)
    }
    return next((found[name] for name in HEADINGS[role] if name in found), None)


def _tidy(path: Path, header: Row, rows: list[Row]) -> list[Player]:
    when, who, arm, reward = (_one_column(header, role) for role in HEADINGS)
    if when is None or arm is None:
        raise InputError(
            f"row {header.number}: a tidy table needs the columns round, player and arm"
        )
    plays: dict[str, dict[int, Row]] = {}
    for row in rows:
        number, name = as_number(row.cell(when)), "1" if who is None else row.cell(who)
        if number is None or not number.is_integer() or number < 0:
            raise InputError(f'{at(row.number, when)}: "{row.cell(when)}" is not a round number')
        require(name, f"{at(row.number, who or 0)}: the player is missing; fill the gap")
        earlier = plays.setdefault(name, {}).setdefault(int(number), row)
        require(
            earlier is row,
            f"{at(row.number, when)}: player {name} already played round {int(number)} in row "
            f"{earlier.number}; keep one game to a file",
        )
    first = 0 if plays and all(0 in own for own in plays.values()) else 1
    players = []
    for name, own in plays.items():
        players.append(
            Player(path, name if heading(name).startswith("player") else f"player {name}")
        )
        for expected, number in enumerate(sorted(own), first):
            require(
                number == expected,
                f"{at(own[number].number, when)}: player {name} has a gap, with round {number} "
                f"where round {expected} should be; add the missing round",
            )
            players[-1].add(own[number], arm, reward)
    return players


def _side_by_side(
    path: Path, rows: list[Row], header: int | None
) -> tuple[list[Player], list[str]]:
    if header is None:
        start = next((i for i, row in enumerate(rows) if _is_play(row)), None)
        if start is None:
            raise InputError(
                "no plays were found; give a column headed Arm for each player, "
                "or the columns round, player and arm"
            )
        body, counter = rows[start:], _columns(rows[start - 1], "round") if start else []
        filled = sorted(
            {c for row in body for c, cell in enumerate(row.cells) if cell} - {*counter}
        )
        results = [c for c in filled if heading(body[0].cell(c)) in _RESULTS]
        columns = [column for column in filled if column not in results]
        require(
            not any(body[0].cell(column)[:1].isdigit() for column in columns),
            f"row {body[0].number} mixes letters and numbers; head each player's column with Arm",
        )
    else:
        start, body, counter = header, rows[header + 1 :], _columns(rows[header], "round")
        columns, results = _columns(rows[header], "arm"), _columns(rows[header], "reward")
        others = [
            n
            for c, n in enumerate(rows[header].cells)
            if n and c not in {*columns, *results, *counter}
        ]
        require(
            len(columns) > 1 or not others,
            f"row {rows[header].number} has the columns {', '.join(others)}; in a tidy table, "
            "name them round and player",
        )
    names = rows[start - 1] if start else Row(0, [])
    players = [Player(path, names.cell(c) or f"player {n}") for n, c in enumerate(columns, 1)]
    for index, row in enumerate(body):
        if (
            counter
            and as_number(row.cell(counter[0]))
            != (as_number(body[0].cell(counter[0])) or 0) + index
        ):
            raise InputError(
                f"{at(row.number, counter[0])}: the rounds have a gap; add what is missing"
            )
        for player, column in zip(players, columns, strict=True):
            player.add(row, column, column + 1 if column + 1 in results else None)
    return players, list(_blank_rows(body))


def _blank_rows(body: list[Row]) -> Iterator[str]:
    numbers = {row.number for row in body}
    if body and (blank := sorted(set(range(body[0].number, body[-1].number)) - numbers)):
        yield (
            f"skipped {counted(len(blank), 'blank row')} among the plays, first at "
            f"{at(blank[0], 0)}; if that is a gap in the play, fill it in"
        )


def _is_play(row: Row) -> bool:
    """With no header only letters are taken for arms: numbers could as well be rewards."""
    return any(len(cell) == 1 and cell.isalpha() for cell in row.cells)


def _arm(row: Row, column: int) -> int:
    text = row.cell(column)
    require(text, f"{at(row.number, column)}: the arm is missing; fill the gap")
    if len(text) == 1 and "A" <= text.upper() <= "Z":
        return ord(text.upper()) - ord("A")
    number = as_number(text)
    if number is None or not number.is_integer() or not text[0].isdigit():
        raise InputError(
            f'{at(row.number, column)}: unknown arm "{text}"; use letters from A, or numbers from 0'
        )
    return int(number)


def _reward(row: Row, column: int) -> float | None:
    text = row.cell(column)
    reward = _RESULTS.get(heading(text), as_number(text))
    require(
        text.upper() in ("", "NA") or reward is not None,
        f'{at(row.number, column)}: unknown result "{text}"; use Win, Loss or a number',
    )
    return reward
