"""The options under which a stored study's recordings are read as they were before format 4."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from string import digits
from typing import Any

from socialbandits.core.input_files import read_file, reading_instead
from socialbandits.migrations.first_answers import with_first_answers
from socialbandits.policies.scripted import Replay
from socialbandits.readers.column_roles import NONE, ColumnRoles
from socialbandits.readers.columns import HEADINGS, given_columns
from socialbandits.readers.file_content import FileContent
from socialbandits.readers.questions import Question
from socialbandits.readers.rewards import read_rewards
from socialbandits.readers.tables import is_workbook, read_table
from socialbandits.scenario.keys import Table
from socialbandits.scenario.python_objects import PythonObject
from socialbandits.world.policy import Policy

_ROLES = (*HEADINGS, "played_by")
_GAMES = ("game", "room", "block")


@dataclass(frozen=True)
class _ReplayOfFormat3(Replay):
    """Takes the arms at face value, and closes up missed rounds whatever the means do."""

    def _for_arms(self, arms: int) -> Policy:
        """Return the replay for so many arms, taking the first answer about their order."""
        try:
            return super()._for_arms(arms)
        except Question as question:
            with _hashes_as_comments(self.path or ""):
                return replace(self, **question.answers[0])

    def check_fit(self, arms: int, rounds: int | None) -> None:
        """Do not check the recording against the bandit: it fitted when it was played."""


def replay_as_it_was_read(policy: Table) -> Table:
    """Return the table of a replayed player, who is read from the columns that were taken then."""
    options = {name: value for name, value in policy.items() if name != "kind"}
    kind = PythonObject(Replay.kind)
    with _hashes_as_comments(options["path"]):
        kind.part, _ = with_first_answers(
            _ReplayOfFormat3.from_table, options | _former_columns(options)
        )
    kind.table = {}
    return {"kind": kind}


def rewards_as_they_were_read(bandit: Table) -> Table:
    """Return the table of resampled arms, among which a closing average was an arm too."""

    def counted(table: Table) -> Table:
        """Return the table with `arms` set to count every name in the file."""
        how: Any = map(table.get, ("columns", "separator", "encoding", "arms"))
        read = read_rewards(Path(table["path"]), *how)
        return table | {"arms": len(read.by_arm) + bool(read.summary)}

    return with_first_answers(counted, bandit)[0]


def _hashes_as_comments(path: str) -> AbstractContextManager[None]:
    """Return a context in which every line of the file that starts with # reads as a comment."""
    file = read_file(Path(path))
    content = FileContent(file.data)
    data = content.data if is_workbook(content) else content.data.replace(b"\n#", b"\n# ")
    return reading_instead({path: replace(file, data=data)})


def _former_columns(options: Table) -> Table:
    """Return the option `columns` that gives each role the first column whose heading suits it."""
    content = FileContent(read_file(Path(options["path"])).data, options.get("encoding"))
    given = given_columns(options.get("columns"), _ROLES)
    sheet = ColumnRoles(
        read_table(content, options.get("separator"))[1].rows, _ROLES, given, numeric="round"
    )
    stems = [sheet.heading(column).rstrip(digits) for column in sheet.headed("arm")]
    for role in (role for role in _ROLES if role not in given):
        headed = sheet.headed(role)
        known = [c for c in headed if role != "game" or sheet.heading(c).startswith(_GAMES)]
        sheet.roles[role] = known[:1]
    game, player, round_ = (sheet.roles[role] for role in ("game", "player", "round"))
    if not given and (not stems or stems.count(stems[0]) > 1 or not game + player + round_):
        return {}  # a column for each player
    columns = {role: sheet.name(*own) for role, own in sheet.roles.items()}
    is_in_several = sheet.count(*player, *game) > sheet.count(*player)
    if "game" not in given and is_in_several and sheet.count(*player, *round_) == len(sheet.body):
        columns["game"] = NONE  # blocks through which the rounds run on
    return {"columns": ",".join(f"{role}={name}" for role, name in columns.items())}
