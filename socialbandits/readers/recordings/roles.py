"""Finds which column of a recording holds what, and asks where two would do and differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from socialbandits.readers.cells import MISSING, as_number
from socialbandits.readers.column_roles import (
    MOST_OFFERED,
    NONE,
    ColumnRoles,
    find_arm,
    find_rewards,
)
from socialbandits.readers.columns import OF_THE_LAB
from socialbandits.readers.questions import Question

SET_COLUMNS = "Set columns by name or position, as in --columns player=1,round=2,arm=3"
# Headings that are not taken for a role unasked, but may well have it.
_LIKE_A_PLAYER = r"^(id|pid|uid|sub|ppt|name|(user|worker|prolific)(name|p?id)?|email)$"
_LIKE_A_GAIN = r"^(gains?|wins?|won|points|score|earnings|correct|feedback)$"
_LIKE_A_LOSS = r"^(loss|losses|lost|penalty|cost)$"
_LOOKED_AT = 1000  # rows
_PARTS_OF_A_TASK = ("block", "session", "run", "phase")


def find_roles(sheet: ColumnRoles, wanted: Sequence[str]) -> None:
    """Give every wanted role its columns, in a table that has a row for each choice."""
    for role in OF_THE_LAB:
        if role in wanted and role not in sheet.roles:
            sheet.roles[role] = sheet.headed(role)[:1]
    find_arm(sheet)
    find_rewards(sheet)
    _check_no_loss_is_left_out(sheet)
    rivals = {role: sheet.headed(role) for role in ("round", "player", "game")}
    rivals = {role: columns for role, columns in rivals.items() if role not in sheet.given}
    sheet.roles |= {role: columns[:1] for role, columns in rivals.items()}
    # With no rounds to show that there are several players, they would all become one.
    is_clear = (
        sheet.given.keys() & {"round", "player"} or sheet.roles["round"] or sheet.roles["player"]
    )
    others = set(sheet.unused).difference(sheet.headed("arm"), sheet.headed("reward"))
    if not sheet.roles["arm"] or not (is_clear or (sheet.header and not others)):
        raise sheet.ask(f"which columns hold the player, the round and the arm? {SET_COLUMNS}")
    for role, find in (("game", _find_game), ("player", _find_player), ("round", _find_round)):
        if role in rivals:
            find(sheet, rivals[role])


def _tells_choices_apart(sheet: ColumnRoles, *columns: int) -> bool:
    """Return whether rows that are alike in these columns also have the same arm and reward."""
    choice = *sheet.roles["arm"], *sheet.roles["reward"]
    count = sheet.count(*columns)
    return count == sheet.count(*columns, *choice) and 3 * count > 2 * len(sheet.body)


def _check_no_loss_is_left_out(sheet: ColumnRoles) -> None:
    """Ask whether the reward's column is the whole reward, if another column holds losses."""
    if sheet.roles["reward"] and "reward" not in sheet.given and _losses(sheet):
        whole = {"that is all of it": {"reward": sheet.name(*sheet.roles["reward"])}}
        answers = whole | _with_losses(sheet, *sheet.roles["reward"])
        raise sheet.ask(f"is {sheet.name(*sheet.roles['reward'])} the whole reward?", answers)


def ask_for_rewards(sheet: ColumnRoles) -> Question:
    """Return the question for when rewards are needed and no column was taken for them."""
    answers: dict[str, dict[str, str]] = {}
    for gain in sheet.matching(_LIKE_A_GAIN)[:MOST_OFFERED]:
        answers |= _with_losses(sheet, gain)
        answers[f"it is {sheet.name(gain)}"] = {"reward": sheet.name(gain)}
    example = "" if answers else " Name it, as in --columns reward=result"
    return sheet.ask(f"which column holds the reward?{example}", answers)


def _losses(sheet: ColumnRoles) -> list[int]:
    """Return the unused columns that are headed like a loss, and hold some amount."""
    return [c for c in sheet.matching(_LIKE_A_LOSS) if any(map(as_number, set(sheet.cells(c))))]


def _with_losses(sheet: ColumnRoles, gain: int) -> dict[str, dict[str, str]]:
    """Return an answer for each column of losses that takes it from the column `gain`."""
    answers = {}
    for loss in _losses(sheet):
        sign = "+" if any(cell.startswith("-") for cell in sheet.cells(loss)) else "-"
        both = f"{sheet.name(gain)}{sign}{sheet.name(loss)}"
        answers[f"it is {sheet.name(gain)} after {sheet.name(loss)}"] = {"reward": both}
    return answers


def _find_game(sheet: ColumnRoles, columns: list[int]) -> None:
    """Give the role of the game to one of these columns, or to none; or ask which is meant."""
    columns = [each for each in columns if not _is_part_of_a_game(sheet, each, columns)]
    whole = [[each] for each in columns if sheet.splits_alike([each], columns)]
    if columns and not whole:
        ends = *sheet.roles["player"], *sheet.roles["round"]
        apart = [[c] for c in columns if len(ends) < 2 or _tells_choices_apart(sheet, c, *ends)]
        raise sheet.ask(
            "which columns tell the games apart?",
            {
                f"each {' and '.join(map(sheet.name, each))} is a game": {"game": sheet.name(*each)}
                for each in (*apart, columns)
            },
        )
    sheet.roles["game"] = whole[0] if whole else []
    if not whole:
        return
    cells, name = set(sheet.cells(*whole[0])), sheet.name(*whole[0])
    if len(cells) > 1 and cells & MISSING:
        raise sheet.ask(
            f"some rows have no {name}. Fill it in, or else say: are those a game of their own?",
            {"they are": {"game": name}, f"{name} does not name the games": {"game": NONE}},
        )


def _is_part_of_a_game(sheet: ColumnRoles, column: int, columns: list[int]) -> bool:
    """Return whether a column names parts of one game, as blocks through which rounds count on."""
    others = [each for each in columns if each != column]
    player, round_ = [*others, *sheet.roles["player"]], sheet.roles["round"]
    if sheet.count(*player, column) == sheet.count(*player):
        return False
    if not round_ and sheet.heading(column).startswith(("session", "group")):
        name = sheet.name(column)
        answers = {"they go on": {"game": sheet.name(*others)}}
        answers["they do"] = {"game": sheet.name(*others, column)}
        raise sheet.ask(f"do the players start afresh in each {name}?", answers)
    if not round_:
        return False
    if sheet.count(*player, *round_, column) > sheet.count(*player, *round_):
        return False
    if sheet.count(*others, *round_, column) > sheet.count(*others, *round_):
        name = sheet.name(column)
        raise sheet.ask(
            f"players move between values of {name} that share a round. Is each a game?",
            {
                "it is not": {"game": sheet.name(*others)},
                "each is a game of its own": {"game": sheet.name(*others, column)},
            },
        )
    return True


def _find_player(sheet: ColumnRoles, columns: list[int]) -> None:
    """Give the role of the player to one of these columns, or ask if another would do as well."""
    game, round_, first = (sheet.roles[role] for role in ("game", "round", "player"))
    if not (rivals := columns[1:] if columns else sheet.matching(_LIKE_A_PLAYER)):
        return
    if round_ and not _tells_choices_apart(sheet, *game, *first, *round_):
        return  # the clash is shown when the rows are read
    readings = [first]
    for column in rivals:
        is_possible = not round_ or _tells_choices_apart(sheet, *game, column, *round_)
        is_new = not any(sheet.splits_alike([*game, column], [*game, *x]) for x in readings)
        if is_possible and is_new and 2 * sheet.count(*game, column) <= len(sheet.body):
            readings.append([column])
    sheet.choose("player", readings)


def _find_round(sheet: ColumnRoles, columns: list[int]) -> None:
    """Give the role of the round to one of these columns, or ask if another counts differently."""
    players = sheet.keys(*sheet.roles["game"], *sheet.roles["player"])
    first = sheet.roles["round"]
    rivals = columns[1:] if first else sheet.unused
    number_in = cache(as_number)
    rounds: list = [*map(number_in, sheet.cells(*first))] if first else [*numbers_in_order(players)]
    if None in rounds:
        return  # that cell is shown when the rows are read
    # Numbers that never follow one another may count screens, and not rounds.
    steps = _steps(players[:_LOOKED_AT], rounds[:_LOOKED_AT])
    readings = [first, []] if len(steps) > 2 and min(steps) > 1 else [first]
    for column in rivals:
        numbers: list = [*map(number_in, sheet.cells(column))]
        if None not in numbers and _counts_rounds(players, numbers):
            shifts = {(who, a - b) for who, a, b in zip(players, numbers, rounds, strict=True)}
            if len(shifts) > len(set(players)):
                readings.append([column])
    sheet.choose("round", readings)


def numbers_in_order(players: Iterable[object]) -> Iterator[int]:
    """Yield each row's number among the rows of the same player, from 1."""
    rows: Counter = Counter()
    for player in players:
        rows[player] += 1
        yield rows[player]


def _steps(players: list[tuple], numbers: list) -> list[float]:
    """Return the differences between each player's numbers, in order of size."""
    own = defaultdict(list)
    for player, number in zip(players, numbers, strict=True):
        own[player].append(number)
    return [b - a for each in own.values() for a, b in pairwise(sorted(each))]


def _counts_rounds(players: list[tuple], numbers: list) -> bool:
    """Return whether each player has different whole numbers, and most are one apart."""
    steps = _steps(players, numbers)
    is_whole = all(number.is_integer() and number >= 0 for number in numbers)
    return is_whole and 0 not in steps and steps.count(1) > max(2, len(steps) / 2)


def ways_to_tell_apart(sheet: ColumnRoles) -> dict[str, dict[str, str]]:
    """Return the choices of columns under which nobody plays a round twice, as answers."""
    game, player, round_ = (sheet.roles[role] for role in ("game", "player", "round"))
    answers = {}
    counters = sheet.headed("round")
    for column in counters:
        if _tells_choices_apart(sheet, *game, *player, column):
            answers[f"{sheet.name(column)} counts the rounds"] = {"round": sheet.name(column)}
        elif _tells_choices_apart(sheet, *game, *player, *round_, column):
            for outer, inner in ((round_, [column]), ([column], round_)):
                case = f"each {sheet.name(*outer)} is a game, and {sheet.name(*inner)} counts in it"
                answers[case] = {"game": sheet.name(*game, *outer), "round": sheet.name(*inner)}
    for column in (column for column in sheet.unused if column not in counters):
        name, is_coarse = sheet.name(column), 2 * sheet.count(column) <= len(sheet.body)
        if is_coarse and _tells_choices_apart(sheet, *game, *player, *round_, column):
            answers[f"{name} tells the players apart"] = {"player": sheet.name(*player, column)}
            answers[f"{name} tells the games apart"] = {"game": sheet.name(*game, column)}
    return dict(list(answers.items())[: 2 * MOST_OFFERED])


def ask_who_saw_whom(sheet: ColumnRoles, is_unknown: bool = False) -> Question | None:
    """Return the question of who saw whom, or None if a column names those who played together."""
    game, player = sheet.roles["game"], sheet.roles["player"]
    if not is_unknown and any(_names_who_played_together(sheet, column) for column in game):
        return None
    where = f"all those with the same {sheet.name(*game)}" if game else "they all"
    others = {
        f"those with the same {sheet.name(column)} did": {"game": sheet.name(*game, column)}
        for column in sheet.unused
        if sheet.count(*game, *player, column) == sheet.count(*game, *player)
        and sheet.count(*game) < sheet.count(*game, column) < sheet.count(*game, *player)
    }
    return sheet.ask(
        "the file does not say who saw whom. Did the players see one another's choices?",
        dict(list(others.items())[:MOST_OFFERED]),
        {"each played alone": {"alone": True}, f"{where} did": {"together": True}},
    )


def _names_who_played_together(sheet: ColumnRoles, column: int) -> bool:
    """Return whether a column of games groups players who saw one another, as a room does.

    A group may be one of patients, and a game one of many that each subject plays alone.
    """
    name, player = sheet.heading(column), sheet.roles["player"]
    if name.startswith(_PARTS_OF_A_TASK):
        return False
    if "game" in sheet.given or name.startswith(("room", "team")):
        return True
    are_seats = all(sheet.heading(each).startswith(("player", "seat", "agent")) for each in player)
    each_plays_one = sheet.count(column, *player) == sheet.count(*player)
    return name.startswith("game") and (are_seats or (each_plays_one and sheet.count(column) > 1))
