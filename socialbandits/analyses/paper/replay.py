"""People as targets: recorded players, beside Target-UCB."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from socialbandits.analyses.fitting.payoffs import (
    Plays,
    are_on_another_scale,
    as_given,
    outcomes_if_chances,
)
from socialbandits.analyses.fitting.population import bandit_like
from socialbandits.errors import InputError, counted, located, require
from socialbandits.policies.ucb import TargetUCB
from socialbandits.readers.recordings import RecordingFile, read_recording
from socialbandits.readers.recordings.players import RecordedPlayer, moves_by_policies
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Study
from socialbandits.world.bandit import Bandit
from socialbandits.world.bandit_kinds import Bernoulli
from socialbandits.world.policy import UNIT
from socialbandits.world.reward_ranges import covers, range_notices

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
    learners: tuple[str, str] | None = None


def watching(name: str, target: Any, c: float) -> dict[str, Any]:
    """Return a condition in which one Target-UCB learner watches one target."""
    return {
        "name": name,
        "policy": {"kind": "target-ucb", "c": c},
        "network": {"kind": "edges", "edges": [["learner", "target"]], "directed": True},
        "group": [{"name": "target", "nodes": ["target"], "policy": target}],
    }


def replayed_study(
    file: Path,
    means: Sequence[float],
    c: float,
    rounds: int | None,
    reading: dict[str, Any],
    **size: Any,
) -> tuple[Study, list[_Pair]]:
    """Return the study of a recording, and the pairs of its conditions that are compared.

    Each person is set beside a learner who watches them, and each game's group beside a clique.
    `reading` holds options of `read_recording`, and `alone` or `together`.
    """
    reading = dict(reading)
    are_alone, are_together = reading.pop("alone", False), reading.pop("together", False)
    require(not (are_alone and are_together), "give only one of --alone and --together")
    recording = read_recording(file, **reading)
    source = {"kind": "replay", "path": str(file), **reading}
    with located(file):
        means = _means_of(recording, means)
        players = [player.for_arms(len(means)) for player in recording.players]
        has_people = any(choice.is_persons for player in players for choice in player.choices)
        kept = [_own_choices(player) for player in players] if has_people else players
        members = list(_members(players, kept, source, len(means), rounds))
        bandit, spread = _arms_of(players, means)
    who = "" if are_alone else PEOPLE if has_people else POLICIES
    conditions, pairs = _comparisons(members, c * spread**2 if spread else None, who)
    notices = [*_on_policies(players, kept, has_people), *_on_lengths(members)]
    notices += _on_arms(bandit, spread)
    if not any("path" in member.script for member in members):  # such a script gives these itself
        notices += [*recording.notices, *players[0].names.notices()]
    scenario = {
        "title": f"Target-UCB beside the play in {file.name}",
        "bandit": bandit.to_table(),
        "figure": {"panels": True},
        "condition": conditions,
    }
    study = read_study(scenario, **size)
    # What the theory says of the arms' range and of C is for C before it was scaled.
    moot = [*range_notices(TargetUCB(), bandit), *TargetUCB(c * (spread or 1) ** 2).notices()]
    notices += TargetUCB(c).notices() if spread != 1 else []
    said = (*study.notices, *(f"{file.name}: {notice}" for notice in notices))
    return replace(study, notices=said, moot_notices=tuple(moot if spread != 1 else ())), pairs


def _means_of(recording: RecordingFile, given: Sequence[float]) -> tuple[float, ...]:
    """Return the arms' means: the recording's own, or else those given."""
    order = recording.players[0].names.order
    means = {tuple(game.means(order, given)) for game in recording.games.values()}
    require(all(means), "the file does not hold the arms' means; give them, as in --means 0.6 0.4")
    require(len(means) == 1, "its games have different chances; replay one game at a time")
    return means.pop()


def _arms_of(players: list[RecordedPlayer], means: Sequence[float]) -> tuple[Bandit, float]:
    """Return arms that pay as the recorded ones did, and how far their rewards lie apart.

    That is 0 if the means are amounts, and no rewards show how they vary.
    """
    paid = [
        (choice.round, arm, choice.reward)
        for player in players
        for choice, arm in zip(player.choices, player.arms, strict=True)
        if choice.reward is not None and arm in range(len(means))
    ]
    rounds, arms, rewards = np.array(paid, float).reshape(-1, 3).T
    plays, given = Plays(rounds, arms.astype(int), rewards), np.array(means)
    is_other = are_on_another_scale(plays, given)
    if covers(UNIT, (min(means), max(means))):
        if is_other or not rewards.any() or outcomes_if_chances(plays, given, given):
            return Bernoulli(tuple(means)), 1.0
    elif is_other:
        raise InputError(
            f"its rewards average {rewards.mean():.3g}, and the means would give "
            f"{given[plays.arm].mean():.3g}. Give the means in the unit of the rewards, or leave "
            "the rewards out with --columns reward=none"
        )
    payoffs = as_given(plays, given)
    loss, win = payoffs.outcomes or (min(rewards, default=0), max(rewards, default=0))
    return bandit_like(payoffs, in_any_unit=True), float(win - loss)


def _on_arms(bandit: Bandit, spread: float) -> Iterator[str]:
    """Yield a notice if the learners do not play Bernoulli arms, or cannot play at all."""
    if not spread:
        yield "no rewards show how the arms vary around these means, so no Target-UCB is simulated"
    elif bandit.kind != Bernoulli.kind:
        yield (
            f"Target-UCB plays {bandit.kind} arms like the file's, whose rewards span {spread:g}. "
            f"To make up for that scale, its C is multiplied by {spread:g}²"
        )


def _own_choices(player: RecordedPlayer) -> RecordedPlayer:
    """Return a player without the rounds in which a policy moved for them."""
    return replace(player, choices=[choice for choice in player.choices if choice.is_persons])


def _members(
    players: list[RecordedPlayer],
    kept: list[RecordedPlayer],
    source: dict,
    arms: int,
    rounds: int | None,
) -> Iterator[_Member]:
    """Yield each player who has choices of their own, with the script that replays them."""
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


def _comparisons(
    members: list[_Member], c: float | None, who: str
) -> tuple[list[dict], list[_Pair]]:
    """Return the scenario's conditions, and the pairs of them that the table compares.

    Without `c` there are no learners, and without `who` there are no groups.
    """
    games: dict[str, list[_Member]] = {}
    conditions: list[dict] = []
    pairs = []
    for member in members:
        name = member.name
        games.setdefault(member.game, []).append(member)
        alone = {"name": name, "policy": member.script}
        conditions.append(alone if c is None else watching(name, member.script, c))
        conditions[-1]["rounds"] = member.rounds
        sides = [(name, "all")] if c is None else [(name, "target"), (name, "rest")]
        pairs.append(_Pair(member.game, name, member.rounds, *sides))
    for game, group in games.items():
        if who and len(group) > 1:
            conditions += (both := _as_a_group(group, c, who))
            sides = [(each["name"], "all") for each in both]
            pairs.append(_Pair(game, "all, as a group", both[0]["rounds"], *sides))
    # Regret adds up over the rounds, so a report must compare only conditions of one length.
    first_of_length: dict[int, str] = {}
    for each in conditions:
        baseline = first_of_length.setdefault(each["rounds"], each["name"])
        if baseline != conditions[0]["name"]:
            each.setdefault("baseline", baseline)
    return conditions, pairs


def _as_a_group(members: list[_Member], c: float | None, who: str) -> list[dict]:
    """Return the people and any learners, for as many rounds as all of them played."""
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
    return [people | clique] if c is None else [people | clique, agents | clique]


def _on_policies(
    players: list[RecordedPlayer], kept: list[RecordedPlayer], has_people: bool
) -> Iterator[str]:
    """Yield notices about moves and seats that were a policy's."""
    moves = moves_by_policies(players)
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
    """Yield a notice if players made different numbers of choices."""
    fewest, most = min(each.rounds for each in members), max(each.rounds for each in members)
    if fewest < most:
        yield (
            f"players made from {fewest} to {most} choices, and regret adds up over them, so "
            "compare only rows with equal rounds. A group is cut to its shortest member's, and "
            f"--rounds {fewest} cuts every row to the same length"
        )


def table_of_pairs(summary: pd.DataFrame, pairs: list[_Pair]) -> pd.DataFrame:
    """Return the table of each player's and each group's regret, beside Target-UCB's."""
    rows = summary.set_index(["condition", "group"])
    table = pd.DataFrame(
        {"game": pair.game, "player": pair.player, "rounds": pair.rounds}
        | {"regret": rows.loc[pair.people, "regret"]}
        | {
            new: rows.loc[pair.learners, old]
            for old, new in _LEARNERS_COLUMNS.items()
            if pair.learners
        }
        for pair in pairs
    )
    return table.drop(columns=[name for name in ("game", "rounds") if table[name].nunique() == 1])
