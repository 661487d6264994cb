"""Recorded rewards: a table of arm and reward, or a column of rewards for each arm."""

from pathlib import Path

from socialbandits.core.graph import natural_key
from socialbandits.errors import InputError, located, require
from socialbandits.readers.cells import HEADINGS, Row, as_number, at, heading, read_rows


def read_rewards(path: Path) -> dict[str, list[float]]:
    """Each arm's rewards: in the columns' order, or in the natural order of the arms' names."""
    with located(path):
        rows = read_rows(path)
        for index, row in enumerate(rows[:20]):
            names = [heading(cell) for cell in row.cells]
            arm, reward = (
                next((names.index(name) for name in HEADINGS[role] if name in names), None)
                for role in ("arm", "reward")
            )
            if reward is not None:
                require(
                    arm is not None, f"row {row.number} has a column of rewards; add one headed arm"
                )
                require(
                    not {"count", "n", "frequency", "weight"} & set(names),
                    f"row {row.number} has a column of counts; give each reward a row of its own",
                )
                return _tidy(rows[index + 1 :], arm or 0, reward)
        return _by_column(rows)


def _tidy(rows: list[Row], arm: int, reward: int) -> dict[str, list[float]]:
    require(rows, "there are no rewards below the header")
    rewards: dict[str, list[float]] = {}
    for row in rows:
        require(row.cell(arm), f"{at(row.number, arm)}: the arm is missing")
        rewards.setdefault(row.cell(arm).upper(), []).append(_reward(row, reward))
    return {name: rewards[name] for name in sorted(rewards, key=natural_key)}


def _by_column(rows: list[Row]) -> dict[str, list[float]]:
    numeric = (i for i, row in enumerate(rows) if any(as_number(c) is not None for c in row.filled))
    start = next(numeric, 0)
    require(
        start and len(rows[start - 1].filled) > 1,
        "give the columns arm and reward, or a column for each arm under a header of names",
    )
    header, body = rows[start - 1], rows[start:]
    require(
        len(set(header.filled)) == len(header.filled), f"row {header.number} names an arm twice"
    )
    rewards: dict[str, list[float]] = {name: [] for name in header.filled}
    for row in body:
        for column in (column for column, cell in enumerate(row.cells) if cell):
            require(header.cell(column), f"{at(row.number, column)}: this column has no name")
            rewards[header.cell(column)].append(_reward(row, column))
    for name, values in rewards.items():
        require(values, f'the column "{name}" has no rewards')
    return rewards


def _reward(row: Row, column: int) -> float:
    reward = as_number(row.cell(column))
    if reward is None or not 0 <= reward <= 1:
        raise InputError(
            f'{at(row.number, column)}: "{row.cell(column)}" is not a reward from 0 to 1; '
            "rescale it, or remove it if it is missing"
        )
    return reward
