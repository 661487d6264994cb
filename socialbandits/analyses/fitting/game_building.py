"""From recordings as they were read to games: their arms, their means and who saw whom."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from socialbandits.analyses.fitting.games import Game, Games, Person
from socialbandits.analyses.fitting.visibility import Neighbours, nobody, sights_in
from socialbandits.core.graph import Graph
from socialbandits.core.limits import check_memory
from socialbandits.errors import counted, located, require
from socialbandits.readers.recordings import GameSpan, RecordingFile
from socialbandits.readers.recordings.arms import ArmNames
from socialbandits.readers.recordings.players import RecordedPlayer, moves_by_policies
from socialbandits.world.mind import NO_ARM

EXAMPLE = Path(__file__).with_name("simulated-class.csv")
_LARGEST_REWARD = 1e100
_LONGEST_GAP = 1000  # rounds in which nobody plays


def games_of(
    recordings: Sequence[RecordingFile],
    graph: Graph | None,
    company: str,
    means: Sequence[float],
    scale: float | None,
) -> Games:
    """Return the games of some recordings. `company` is "alone", "together" or empty."""
    notices: list[str] = []
    prefixes = dict(zip((each.path for each in recordings), _prefixes(recordings), strict=True))
    recordings = list(_without_unbegun(recordings, notices))
    names = _arm_names(recordings, means, notices)
    games, question = [], ""
    for recording in recordings:
        said, prefix = list(recording.notices), prefixes[recording.path]
        with located(recording.path):
            own = list(_games_in(recording, prefix, names, graph, company, means, scale, said))
        is_open = any(game.listed_sights is None and len(game.players) > 1 for game in own)
        if is_open and not (company or question) and (asked := recording.who_saw_whom()):
            question = f"{recording.path}: {asked}"
        games += own
        notices += [f"{recording.path.name}: {notice}" for notice in dict.fromkeys(said)]
    arms = list(names.order or ())
    notices += [*names.notices(), *_on_policies(games, recordings), *_on_unlike_games(games, arms)]
    company = company or ("listed" if any(game.listed_sights for game in games) else "together")
    gaps = _first_gap(recordings, of_all=False), _first_gap(recordings, of_all=True)
    rewards = f"{recordings[0].path}: {recordings[0].which_rewards()}"
    found = Games(games, arms, scale, company, question, rewards, gaps, notices)
    require(
        found.people,
        'no move was made by a person: the column played_by should say "person" for those',
    )
    return found


def _without_unbegun(
    recordings: Sequence[RecordingFile], notices: list[str]
) -> Iterator[RecordingFile]:
    """Leave out a lab's games that stopped in their first round, as when seats stayed empty."""
    has_longer = any(x.first < x.last for each in recordings for x in each.games.values())
    for recording in recordings:
        is_labs = recording.players[0].choices[0].watches is not None
        short = {name for name, x in recording.games.items() if x.first == x.last and is_labs}
        if has_longer and short:
            games = counted(len(short), "game")
            notices.append(f"{recording.path.name}: left out {games} that stopped in round 1")
            recording = replace(
                recording, players=[x for x in recording.players if x.game not in short]
            )
        if recording.players:
            yield recording


def _games_in(
    recording: RecordingFile,
    prefix: str,
    names: ArmNames,
    graph: Graph | None,
    company: str,
    means: Sequence[float],
    scale: float | None,
    notices: list[str],
) -> Iterator[Game]:
    """Yield each game of one recording as arrays, with who saw whom and any means."""
    by_game: dict[str, list[RecordedPlayer]] = {}
    for player in recording.players:
        by_game.setdefault(player.game, []).append(replace(player, names=names))
    origins, factor = _origins(recording.games), scale or 1.0
    for game, players in by_game.items():
        name = ": ".join(filter(None, [prefix, game])) or recording.only_game or "1"
        listed = recording.games[game]
        sights = sights_in(players, graph, listed.idle, notices)
        require(
            not (company and sights),
            f"the column watches says who saw whom; leave out {company}, or set watches=none "
            "in columns",
        )
        seen = nobody(len(players)) if company == "alone" else sights
        own = tuple(mean * factor for mean in listed.means(names.order, means))
        yield replace(_game(name, players, seen, origins[game], factor), means=own)


def _first_gap(recordings: Sequence[RecordingFile], of_all: bool) -> str:
    """Return where a reward is first missing in a person's seat, or `of_all` in any; else ""."""
    places = (
        f"{recording.path}: {choice.place}"
        for recording in recordings
        for player in recording.players
        if of_all or any(each.is_persons for each in player.choices)
        for choice in player.choices
        if choice.reward is None
    )
    return next(places, "")


def _prefixes(recordings: Sequence[RecordingFile]) -> list[str]:
    """Return a prefix for each file's games, which tells the games of several files apart."""
    paths = [recording.path for recording in recordings]
    for path, count in Counter(path.resolve() for path in paths).items():
        require(count == 1, f"{path} is given twice; give each recording once")
    stems = [path.stem for path in paths]
    if len(paths) == 1:
        return [""]
    return stems if len(set(stems)) == len(stems) else [str(path) for path in paths]


def _arm_names(
    recordings: Sequence[RecordingFile], means: Sequence[float], notices: list[str]
) -> ArmNames:
    """Return the names with an order that holds every arm, whether it is played or not."""
    uses: dict[str, tuple[str, str]] = {}
    for recording in recordings:
        for name, (place, text) in recording.players[0].names.first_uses.items():
            uses.setdefault(name, (f"{recording.path}: {place}", text))
    names = replace(recordings[0].players[0].names, first_uses=uses)
    counts = {len(game.chances) for each in recordings for game in each.games.values()} - {0}
    require(len(counts) < 2, "the games have different numbers of arms; fit each size apart")
    if counts and not names.order and set(uses) <= set(letters := ascii_uppercase[: min(counts)]):
        names = replace(names, order=tuple(letters))
    if means:
        names = names.for_arms(len(means))
        names.check_fit(uses, len(means))
        known = {names.number(name): name for name in (*uses, *(names.order or ()))}
        return replace(names, order=tuple(known.get(n, f"(arm {n})") for n in range(len(means))))
    if names.order:
        names.check_fit(uses, len(names.order))
        require(len(names.order) > 1, "arms names one arm; list all that there were to choose from")
        return names
    choices = [x for recording in recordings for each in recording.players for x in each.choices]
    lowest = min(rewards := {x.reward for x in choices if x.reward is not None}, default=0)
    unpaid = None, 0, lowest if len(rewards) > 1 else 0
    names = names.as_played(Counter(x.arm for x in choices if x.reward not in unpaid))
    listed = ", ".join(names.played[:12]) + (", …" if len(uses) > 12 else "")
    notices.append(f"the arms are the {len(uses)} that were played: {listed}")
    return names


def _origins(games: dict[str, GameSpan]) -> dict[str, int]:
    """Return, for each game, the number that the file gives to round 1.

    A game that starts late has missed its first rounds, unless the first games were over by then.
    """
    first = min(game.first for game in games.values())
    first_end = max(game.last for game in games.values() if game.first == first)
    return {name: game.first if game.first > first_end else first for name, game in games.items()}


def _game(
    name: str,
    players: list[RecordedPlayer],
    sights: list[Neighbours] | None,
    origin: int,
    scale: float,
) -> Game:
    """Return one game's choices and rewards as arrays of rounds and seats."""
    rounds = np.unique([choice.round for player in players for choice in player.choices])
    for earlier, later in zip(rounds[:-1].tolist(), rounds[1:].tolist(), strict=True):
        require(
            later - earlier <= _LONGEST_GAP,
            f"round {earlier} is followed by round {later}; number the rounds 1, 2, 3 and so on",
        )
    shape = rounds[-1] - rounds[0] + 1, len(players)
    if (cells := int(shape[0]) * shape[1]) > 10**7:
        fix = "count each player's rounds from 1"
        check_memory(cells * 100, f"a game of {shape[0]:,} rounds and {shape[1]:,} players", fix)
    arms, rewards, by_person = np.full(shape, NO_ARM), np.full(shape, np.nan), np.zeros(shape, bool)
    for seat, player in enumerate(players):
        rows = np.array([choice.round for choice in player.choices]) - rounds[0]
        arms[rows, seat] = player.arms
        rewards[rows, seat] = [np.nan if each is None else each * scale for each in player.rewards]
        by_person[rows, seat] = [choice.is_persons for choice in player.choices]
    require(
        not (np.abs(rewards) > _LARGEST_REWARD).any(),
        f"a reward is beyond {_LARGEST_REWARD:g}; rescale the rewards",
    )
    labels = [player.label for player in players]
    if len(set(labels)) < len(labels):  # columns under one heading
        labels = [f"{label} ({seat + 1})" for seat, label in enumerate(labels)]
    return Game(name, labels, sights, int(rounds[0]) - origin + 1, arms, rewards, by_person)


def _on_policies(games: list[Game], recordings: Sequence[RecordingFile]) -> Iterator[str]:
    """Yield notices about moves and seats that were a policy's, and so are not fitted."""
    moves = moves_by_policies(player for recording in recordings for player in recording.players)
    seats = [Person(g, s) for g in games for s in np.flatnonzero(~g.by_person.any(axis=0)).tolist()]
    if moves:
        yield f"taken as a policy’s, and so seen by others but not fitted: {moves}"
    if seats:
        yield f"no person played in {counted(len(seats), 'seat')}, the first being {seats[0]}"


def _on_unlike_games(games: list[Game], arms: list[str]) -> Iterator[str]:
    """Yield notices about games that never play some arm, or that began late."""
    played = np.array([np.isin(range(len(arms)), game.arms) for game in games])
    lacking, arm = np.nonzero(played.any(axis=0) & ~played)
    if len(arm):
        yield (
            f"all games are taken to offer the same {len(arms)} arms, but some never play one, as "
            f'game "{games[lacking[0]].name}" never plays {arms[arm[0]]}; if the arms differed, '
            "fit those games apart"
        )
    if late := [game for game in games if game.first > 1]:
        yield (
            f"rounds are counted from the file's first, so {counted(len(late), 'game')} began "
            f'late, the first being game "{late[0].name}", in round {late[0].first}'
        )
