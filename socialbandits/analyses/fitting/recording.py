"""Recorded choices, read for fitting."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from inspect import signature
from math import inf, isfinite
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from socialbandits.analyses.fitting.candidates import candidates_of
from socialbandits.analyses.fitting.game_building import EXAMPLE, games_of
from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.likelihood import ZERO, Likelihood
from socialbandits.analyses.fitting.probability_checks import check_chances
from socialbandits.analyses.fitting.requirements import check_range, check_suits
from socialbandits.analyses.fitting.turns import Turns, turns_of
from socialbandits.core.graph import Graph
from socialbandits.core.input_files import InputFile, reading_once
from socialbandits.errors import located, notify, require, unknown
from socialbandits.networks.files import read_graph
from socialbandits.networks.given import as_graph
from socialbandits.readers import recordings
from socialbandits.readers.recordings import UNKNOWN
from socialbandits.world.mind import NO_ARM


class Recording:
    """Who chose what, what it paid, and who could see it. `read_recording` returns one."""

    def __init__(self, games: Games, name: str) -> None:
        self._games, self._name = games, name

    def __repr__(self) -> str:
        return f"{self._name}: {self._games}"

    @property
    def notices(self) -> list[str]:
        """What was assumed or left out."""
        return list(self._games.notices)

    def to_frame(self) -> pd.DataFrame:
        """Return the recording as it was understood.

        Returns:
            A row for each move, without edge weights. `watches` is `?` if the recording does not
            say who saw whom.
        """
        tables, names = [], np.array(self._games.arm_names, object)
        for game in self._games.games:
            rows, seats = np.nonzero(game.arms != NO_ARM)
            watches = [UNKNOWN] * len(game.players)
            if game.listed_sights or not self._games.who_saw_whom:
                watches = [";".join(game.players[n] for n in each.seats) for each in game.sights]
            columns = {
                "game": game.name,
                "round": game.first + rows,
                "player": np.array(game.players, object)[seats],
                "arm": names[game.arms[rows, seats]],
                "reward": game.rewards[rows, seats],
                "played_by": np.where(game.by_person[rows, seats], "person", "policy"),
                "watches": np.array(watches, object)[seats],
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def log_likelihood(self, policy: Any, player: Any, game: Any = None) -> float:
        """Return the log-likelihood of one person's choices under a policy, with nothing fitted.

        Args:
            policy: As `fit` takes it. It is used with the parameters that it has.
            player: The person's label in the recording.
            game: Their game, if that label is in several.

        Returns:
            The sum of the logs of the choices' probabilities; −inf if one is impossible.
        """
        (given,), _ = candidates_of([policy], {}, {}, as_they_are=True)
        check_suits(given, self._games)
        check_range(given, self._games)
        everybody = self._turns if given.is_social else self._turns_alone
        turns, nothing = everybody[self._place_of(str(player), game)], np.zeros(0)
        likelihood = Likelihood(given, turns)
        check_chances(likelihood, turns, nothing)
        if (found := likelihood.exactly(turns, nothing)) == -inf:
            notify(f"{turns.whose} made a choice whose probability is 0, or below {ZERO:g}")
        return found

    @cached_property
    def _turns(self) -> list[Turns]:
        """Return what each person knew at each choice."""
        return turns_of(self._games)

    @cached_property
    def _turns_alone(self) -> list[Turns]:
        """Return what each person would have known at each choice, had they seen nobody."""
        return turns_of(self._games.unwatched())

    def _place_of(self, player: str, game: Any) -> int:
        """Return a person's place among the people, given their label and perhaps their game."""
        people = self._games.people
        if game is not None and str(game) not in (names := [g.name for g in self._games.games]):
            raise unknown("game", game, names)
        among = [n for n, each in enumerate(people) if game is None or each.game.name == str(game)]
        if not (places := [n for n in among if people[n].label == player]):
            raise unknown("player", player, dict.fromkeys(people[n].label for n in among))
        require(len(places) == 1, f'player "{player}" is in {len(places)} games; name the game')
        return places[0]


def read_recording(
    source: "str | Path | Sequence[str | Path] | pd.DataFrame",
    *,
    columns: Mapping[str, str | int] | str | None = None,
    arms: Sequence[str | int] | None = None,
    missed: Sequence[str | int] | str | int | None = None,
    means: Sequence[float] | None = None,
    alone: bool = False,
    together: bool = False,
    graph: Any = None,
    weight: str | bool | None = None,
    reward_scale: float | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> Recording:
    """Read people's choices, for `fit` and `ties`.

    Where the file can be read in two ways, an `InputError` gives the option for each.

    Args:
        source: A file, a list of files, a table, or `"simulated-class"` for the bundled example.
        columns: The column for each of `player`, `game`, `round`, `arm`, `reward`, `watches` and
            `played_by`, by name or by position from 1, where the heading does not show it.
            `"room+block"` joins two, and `"none"` says that there is no such column.
        arms: All the arms as the file writes them, in the order of the means. By default they
            are those that were played.
        missed: The codes that stand for no choice, such as `"timeout"` or `-1`.
        means: The arms' true means, in the file's units. They say which arm was best, and set
            the population's arms. By default a lab's export gives them, or the rewards decide.
        alone: Nobody saw anybody.
        together: Everybody in a game saw everybody else in it.
        graph: Who watches whom in every game, by the players' labels: a graph or a graph file.
        weight: The graph's attribute or column to weigh neighbours by; True for the usual one.
        reward_scale: Every reward is multiplied by this.
        separator: The character between cells, or `"tab"` or `"space"`.
        encoding: That of the text, such as `"cp1250"`.

    Returns:
        The games, checked and ready to be fitted.

    Examples:
        >>> import socialbandits as sb
        >>> sb.read_recording("simulated-class")
        simulated-class: 1,700 choices among 3 arms, by 17 players in 3 games
    """
    require(
        reward_scale is None or (_is_number(reward_scale) and reward_scale != 0),
        f"reward_scale is {reward_scale!r}; give a number to multiply rewards by, such as 100",
    )
    for name, given in (("arms", arms), ("means", means)):
        require(given is None or pd.api.types.is_list_like(given), f"{name} should be a list")
    means = None if means is None else list(means)
    require(
        means is None or (len(means) > 1 and all(map(_is_number, means))),
        f"means is {means!r}; give a number for each arm, as in --means 0.6 0.4",
    )
    require(graph is not None or not weight, "weight is for a graph; give one, or leave it out")
    require(
        bool(alone) + bool(together) + (graph is not None) < 2,
        "give only one of alone, together and graph",
    )
    graph, of_graph = (None, []) if graph is None else _graph(graph, weight)
    with reading_once() as files:
        if isinstance(source, pd.DataFrame):
            files[Path("table")] = InputFile("table", _as_csv(source))
            source, separator, encoding = "table", ",", "utf-8"
        paths = _paths(source)
        how = columns, None if arms is None else list(arms), separator, encoding, missed
        read, unused = _read_each(paths, how)
    company = "alone" if alone else "together" if together else ""
    scale = None if reward_scale is None else float(reward_scale)
    games = games_of(read, graph, company, list(map(float, means or ())), scale)
    games.notices[:0] = unused
    notify(*games.notices)
    games.notices.extend(of_graph)
    return Recording(games, paths[0].stem if len(paths) == 1 else f"{len(paths)} recordings")


def _read_each(paths: list[Path], how: tuple) -> tuple[list[recordings.RecordingFile], list[str]]:
    """Return the recordings that hold plays, and a notice for each that holds none."""
    read = []
    notices: list[str] = []
    for path in paths:
        try:
            read.append(recordings.read_recording(path, *how, to_fit=True))  # type: ignore[misc]
        except recordings.NoPlays:
            if len(notices) == len(paths) - 1:
                raise
            notices.append(f"left out {path.name}, which has no plays")
    return read, notices


def as_recording(source: Any, reading: Mapping[str, Any]) -> Recording:
    """Return a `Recording` as it is, or else read one with these options."""
    known = list(signature(read_recording).parameters)[1:]
    for name in reading.keys() - known:
        raise unknown("option", name, known)
    if not isinstance(source, Recording):
        return read_recording(source, **reading)
    require(not reading, f"this recording is read already; give {', '.join(reading)} when it is")
    return source


def _graph(given: Any, weight: str | bool | None) -> tuple[Graph, list[str]]:
    """Return the graph of who saw whom, read if it is a file, and its notices, which are given."""
    with located("graph"):
        if isinstance(given, str | PathLike):
            given = read_graph(Path(given), weight=weight or False)
        graph = as_graph(given, weight)
    notices = [f"graph: {notice}" for notice in graph.notices]
    notify(*(() if graph is given else notices))
    return graph, notices


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value)


def _as_csv(table: pd.DataFrame) -> bytes:
    """Return a DataFrame as the bytes of a CSV file, with its index if that is named."""
    return table.to_csv(index=any(table.index.names)).encode()


def _paths(source: Any) -> list[Path]:
    """Return a file or a list of files as paths, with the bundled example's name resolved."""
    sources = list(source) if pd.api.types.is_list_like(source) else [source]
    require(
        sources and all(isinstance(each, str | PathLike) for each in sources),
        f"the recording is {source!r:.60}; give a file, a list of files or a DataFrame",
    )
    paths = list(map(Path, sources))
    return [EXAMPLE if str(each) == EXAMPLE.stem and not each.is_file() else each for each in paths]
