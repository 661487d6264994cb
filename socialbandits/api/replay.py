"""People as targets: recorded players, beside Target-UCB."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from socialbandits.api.running import options_from, run_checked
from socialbandits.errors import counted, located
from socialbandits.readers.recordings import read_recording
from socialbandits.readers.recordings.players import Player, policies_moves
from socialbandits.scenario.parse import read_study

PEOPLE, POLICIES, AGENTS = "the people together", "the policies together", "a Target-UCB clique"
_LEARNERS_COLUMNS = {
    "regret": "Target-UCB",
    "ci_low": "Target-UCB_low",
    "ci_high": "Target-UCB_high",
}


class _Member(NamedTuple):
    """A player who is replayed."""

    name: str
    game: str
    seat: int  # in that game, from 1
    script: dict[str, Any]
    rounds: int


class _Pair(NamedTuple):
    """A row of the table. People and learners are each a condition's name and a group in it."""

    game: str
    player: str
    rounds: int
    people: tuple[str, str]
    learners: tuple[str, str]


def watching(name: str, target: Any, c: float) -> dict[str, Any]:
    """A condition in which one Target-UCB learner watches one target."""
    return {
        "name": name,
        "policy": {"kind": "target-ucb", "c": c},
        "network": {"kind": "edges", "edges": [["learner", "target"]], "directed": True},
        "group": [{"name": "target", "nodes": ["target"], "policy": target}],
    }


def replay(
    file: Path,
    means: Sequence[float],
    c: float,
    rounds: int | None,
    reading: dict[str, Any],
    *,
    out: Path | None,
    runs: int | None,
    seed: int | None,
    workers: int | None,
    overwrite: bool,
) -> pd.DataFrame:
    """Each person beside a learner who watches them, and each game's group beside a clique.

    `reading` holds options of `read_recording`.
    """
    recording = read_recording(file, **reading)
    players = [player.for_arms(len(means)) for player in recording.players]
    has_people = any(choice.is_persons for player in players for choice in player.choices)
    kept = [_own_choices(player) for player in players] if has_people else players
    source = {"kind": "replay", "path": str(file), **reading}
    with located(file):
        members = list(_members(players, kept, source, len(means), rounds))
    conditions, pairs = _comparisons(members, c, PEOPLE if has_people else POLICIES)
    notices = [*_on_policies(players, kept, has_people), *_on_lengths(members)]
    if not any("path" in member.script for member in members):  # such a script gives these itself
        notices += [*recording.notices, *players[0].names.notices()]
    scenario = {
        "title": f"Target-UCB beside the play in {file.name}",
        "bandit": {"means": list(means)},
        "figure": {"panels": True},
        "condition": conditions,
    }
    study = read_study(scenario, runs=runs, seed=seed)
    study = replace(study, notices=(*study.notices, *(f"{file.name}: {n}" for n in notices)))
    result = run_checked(study, out, overwrite, options_from(None, workers, None, None))
    return _table(result.summary(), pairs)


def _own_choices(player: Player) -> Player:
    """A round in which a policy moved is one that the person missed."""
    return replace(player, choices=[choice for choice in player.choices if choice.is_persons])


def _members(
    players: list[Player], kept: list[Player], source: dict, arms: int, rounds: int | None
) -> Iterator[_Member]:
    seats: dict[str, int] = {}
    for position, (player, own) in enumerate(zip(players, kept, strict=True), 1):
        seat = seats[player.game] = seats.get(player.game, 0) + 1
        if not own.choices:
            continue
        own.check_fit(arms, rounds)
        if own.choices == player.choices:
            script = source | {"player": position}
        else:
            script = {"kind": "replay", "actions": own.arms}
        name = f"{position}: {player.name}"
        yield _Member(name, player.game, seat, script, rounds or len(own.choices))


def _comparisons(members: list[_Member], c: float, who: str) -> tuple[list[dict], list[_Pair]]:
    games: dict[str, list[_Member]] = {}
    conditions: list[dict] = []
    pairs = []
    for member in members:
        name = member.name
        games.setdefault(member.game, []).append(member)
        conditions.append(watching(name, member.script, c) | {"rounds": member.rounds})
        pairs.append(_Pair(member.game, name, member.rounds, (name, "target"), (name, "rest")))
    for game, group in games.items():
        if len(group) > 1:
            people, agents = _as_a_group(group, c, who)
            conditions += [people, agents]
            sides = (people["name"], "all"), (agents["name"], "all")
            pairs.append(_Pair(game, "all, as a group", people["rounds"], *sides))
    # Regret adds up over the rounds, so a report must compare only conditions of one length.
    first_of_length: dict[int, str] = {}
    for each in conditions:
        baseline = first_of_length.setdefault(each["rounds"], each["name"])
        if baseline != conditions[0]["name"]:
            each.setdefault("baseline", baseline)
    return conditions, pairs


def _as_a_group(members: list[_Member], c: float, who: str) -> tuple[dict, dict]:
    """For as many rounds as all of them played."""
    rounds = min(member.rounds for member in members)
    clique = {"network": {"kind": "clique", "agents": len(members)}, "rounds": rounds}
    seats = [
        {"name": f"player {member.seat}", "nodes": [node], "policy": member.script}
        for node, member in enumerate(members)
    ]
    where = f" in {members[0].game}" if members[0].game else ""
    people = {"name": who + where, "policy": members[0].script, "group": seats}
    policy = {"kind": "target-ucb", "c": c}
    agents = {"name": AGENTS + where, "policy": policy, "baseline": people["name"]}
    return people | clique, agents | clique


def _on_policies(players: list[Player], kept: list[Player], has_people: bool) -> Iterator[str]:
    moves = policies_moves(players)
    if not has_people:
        yield f'no move is by a "person" in the column played_by, so these are replayed: {moves}'
    elif moves:
        yield f"taken as a policy’s, and so left out of the people’s results: {moves}"
    if empty := [player.name for player in kept if not player.choices]:
        yield (
            f"no person played in {counted(len(empty), 'seat')}, the first being {empty[0]}; "
            "a group, and the clique beside it, have a seat for each person only"
        )


def _on_lengths(members: list[_Member]) -> Iterator[str]:
    fewest, most = min(each.rounds for each in members), max(each.rounds for each in members)
    if fewest < most:
        yield (
            f"players made from {fewest} to {most} choices, and regret adds up over them, so "
            "compare only rows with equal rounds. A group is cut to its shortest member's, and "
            f"--rounds {fewest} cuts every row to the same length"
        )


def _table(summary: pd.DataFrame, pairs: list[_Pair]) -> pd.DataFrame:
    rows = summary.set_index(["condition", "group"])
    table = pd.DataFrame(
        {"game": pair.game, "player": pair.player, "rounds": pair.rounds}
        | {"regret": rows.loc[pair.people, "regret"]}
        | dict(rows.loc[pair.learners, list(_LEARNERS_COLUMNS)].rename(_LEARNERS_COLUMNS))
        for pair in pairs
    )
    return table.drop(columns=[name for name in ("game", "rounds") if table[name].nunique() == 1])
