"""Reads recorded rewards: a table of arm and reward, or a column of rewards for each arm."""

from math import isclose
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from socialbandits.core.graph import natural_key
from socialbandits.core.input_files import UsedColumns, read_file
from socialbandits.errors import InputError, counted, require
from socialbandits.readers.cells import MISSING, Row, as_number, heading
from socialbandits.readers.column_roles import ColumnRoles, find_arm, find_rewards
from socialbandits.readers.columns import HEADINGS, Columns, given_columns
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.questions import ask
from socialbandits.readers.recordings.arms import arm_name, is_no_choice
from socialbandits.readers.tables import read_table

_ROLES = ("arm", "reward")
_SUMMARIES = {"average", "avg", "mean", "median", "total", "grandtotal", "sum", "overall", "all"}
_ROUNDED = 0.005  # how far a mean that is written to two places can be off


class Rewards(NamedTuple):
    """Each arm's recorded rewards, and what was assumed in reading them."""

    by_arm: dict[str, list[float]]  # in the columns' order, or the natural order of names
    summary: str  # the name that was left out as a mean or a total, if any
    notices: list[str]
    used: UsedColumns


def read_rewards(
    path: Path,
    columns: Columns | None,
    separator: str | None,
    encoding: str | None,
    arms: int | None,
) -> Rewards:
    """Read each arm's rewards. `arms` is how many there are, if the user has said."""
    content, given = FileContent(read_file(path).data, encoding), given_columns(columns, _ROLES)
    place, table = read_table(content, separator)
    sheet = ColumnRoles(table.rows, _ROLES, given, numeric="reward")
    # Numbered columns, such as reward1 and reward2, are arms.
    headings = set(sheet.header.headings if sheet.header else ())
    if given or headings & {*HEADINGS["arm"], *HEADINGS["reward"]}:
        rewards, last = _tidy(sheet)
    else:
        rewards, last = _by_column(sheet.rows), ""
    if summary := "" if arms == len(rewards) else _summary_among(rewards, last, arms):
        del rewards[summary]
        content.notices.append(f'left out "{summary}", which is no arm')
    listed = [
        f'{number} is "{name}" ({counted(len(values), "reward")}, mean {fmean(values):.3g})'
        for number, (name, values) in enumerate(rewards.items())
    ]
    more = ", …" if len(listed) > 12 else ""
    content.notices.append(f"read {counted(len(listed), 'arm')}: {', '.join(listed[:12])}{more}")
    used = UsedColumns(
        {place: frozenset(sheet.used or range(sheet.width))},
        table.separator,
        encoding,
        titles=sheet.titles() if sheet.used else frozenset(),
    )
    return Rewards(rewards, summary, content.notices, used)


def _summary_among(rewards: dict[str, list[float]], last: str, arms: int | None) -> str:
    """Return the name that is a mean, a total or a code and no arm, or ""; ask if in doubt."""
    for name, values in rewards.items():
        others = [x for other, own in rewards.items() if other != name for x in own]
        closes = name == last and len(values) == 1 and len(others) >= 2 * (len(rewards) - 1) > 2
        is_mean = closes and isclose(values[0], fmean(others), abs_tol=_ROUNDED)
        is_named = heading(name) in _SUMMARIES or name in MISSING or is_no_choice(name)
        if (is_named and is_mean) or ((is_named or closes) and arms):
            return name
        if is_named or closes:
            answers = {
                "it is an arm": {"arms": len(rewards)},
                "it is a summary, or stands for no arm": {"arms": len(rewards) - 1},
            }
            raise ask((), f'is "{name}" an arm?', answers)
    return ""


def _tidy(sheet: ColumnRoles) -> tuple[dict[str, list[float]], str]:
    """Return each arm's rewards, and the last row's arm, from a table of arm and reward."""
    find_arm(sheet)
    find_rewards(sheet)
    if [len(sheet.roles[role]) for role in _ROLES] != [1, 1]:
        raise sheet.ask("which columns hold the arm and the reward? Set columns, for both")
    if not sheet.given and sheet.matching("^(count|n|frequency|weight)$"):
        raise sheet.ask("there is a column of counts; give each reward a row of its own")
    rows, (arm,), (reward,) = sheet.body, sheet.roles["arm"], sheet.roles["reward"]
    require(rows, "there are no rewards below the header")
    names: dict[str, str] = {}  # as first written, whatever the case
    rewards: dict[str, list[float]] = {}
    for row in rows:
        require(row.cell(arm), f"{row.at(arm)}: the arm is missing")
        name = names.setdefault(arm_name(row.cell(arm)), row.cell(arm))
        rewards.setdefault(name, []).append(_reward(row, reward))
    return {names[key]: rewards[names[key]] for key in sorted(names, key=natural_key)}, name


def _by_column(rows: list[Row]) -> dict[str, list[float]]:
    """Return each arm's rewards, from a table that has a column under each arm's name."""
    numeric = (i for i, row in enumerate(rows) if any(as_number(c) is not None for c in row.filled))
    start = next(numeric, 0)
    if not start or len(rows[start - 1].filled) < 2:
        raise ask(
            rows,
            "which columns hold the arm and the reward? Set columns, as in arm=1,reward=2, "
            "or give each arm a column under its name",
        )
    header, body = rows[start - 1], rows[start:]
    require(
        len(set(header.filled)) == len(header.filled), f"row {header.number} names an arm twice"
    )
    rewards: dict[str, list[float]] = {name: [] for name in header.filled}
    for row in body:
        for column in (column for column, cell in enumerate(row.cells) if cell):
            require(header.cell(column), f"{row.at(column)}: this column has no name")
            rewards[header.cell(column)].append(_reward(row, column))
    for name, values in rewards.items():
        require(values, f'the column "{name}" has no rewards')
    return rewards


def _reward(row: Row, column: int) -> float:
    """Return the reward in a cell, or raise `InputError` unless it is a number from 0 to 1."""
    reward = as_number(row.cell(column))
    if reward is None or not 0 <= reward <= 1:
        raise InputError(
            f'{row.at(column)}: "{row.cell(column)}" is not a reward from 0 to 1; rescale it, '
            "remove it if it is missing, or set columns if this column holds something else"
        )
    return reward
