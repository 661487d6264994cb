"""Who follows whom, from people's choices and their own rewards."""

from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.fitting.games import Game, Games
from socialbandits.analyses.fitting.recording import Recording, as_recording
from socialbandits.analyses.fitting.sharing import Team
from socialbandits.analyses.ties import page as report
from socialbandits.analyses.ties.logit import pulls_on
from socialbandits.analyses.ties.tables import cautions, ties_table
from socialbandits.core.limits import check_memory
from socialbandits.errors import counted, notify, require, unknown
from socialbandits.results.claims import Work, identity_of
from socialbandits.results.files import write_csv
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.graph_files import write_gexf, write_graphml
from socialbandits.results.report.formatting import as_text
from socialbandits.study.analysis import options_from
from socialbandits.study.simulation.plan import count_workers

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ALWAYS_WRITTEN = ("ties.csv", "ties.graphml", "ties.gexf", "report.html")
_MOST_PRINTED = 30
_MOST_ARMS, _MOST_PLAYERS = 200, 1000
_BYTES_FOR_A_CELL = 64  # of one person's logit, which holds several copies of its features


class Ties:
    """The evidence that each person follows each other player. `ties` returns one."""

    def __init__(
        self, recording: Recording, table: pd.DataFrame, fdr: float, notices: list[str]
    ) -> None:
        self._name, self._games = recording._name, recording._games
        self._table, self._fdr, self._notices = table, fdr, notices

    def __repr__(self) -> str:
        found = report.found_ties(self._table)
        listed = [as_text(found)] if 0 < len(found) <= _MOST_PRINTED else []
        verdict = "\n".join([*report.verdicts(self._table, self._fdr), report.ASSUMES])
        return "\n\n".join([f"{self._name}: {self._games}", *listed, verdict])

    @property
    def notices(self) -> list[str]:
        """What was assumed, or deserves care."""
        return list(self._notices)

    def table(self) -> pd.DataFrame:
        """A row for each ordered pair, with `weight`, `z`, `p`, `q` and `is_tie`.

        Where there is no verdict, `p` and `q` are NaN, `is_tie` is False, and `flags` says why.
        """
        return self._table.copy()

    def to_networkx(self, game: Any = None) -> "nx.DiGraph":
        """The ties that were found: u → v means that u follows v, with its `weight`.

        A node whose `no_verdict` is true has no arrows out, whomever it follows.

        Args:
            game: Its name. By default all are in one graph; if there are several, a node is then
                called "game: player".
        """
        import networkx as nx

        graph, games = nx.DiGraph(), self._games.games if game is None else [self._game(game)]
        for each in games:
            prefix = f"{each.name}: " * (len(games) > 1)
            pairs = self._table[self._table["game"] == each.name]
            withheld = set(pairs["watcher"][pairs["q"].isna()])
            for seat, label in enumerate(each.players):
                is_person = bool(each.by_person[:, seat].any())
                graph.add_node(
                    prefix + label,
                    game=each.name,
                    is_person=is_person,
                    no_verdict=label in withheld,
                )
            rows = pairs[pairs["is_tie"]]
            ends = (prefix + rows[end] for end in ("watcher", "watched"))
            graph.add_weighted_edges_from(zip(*ends, rows["weight"], strict=True))
        return graph

    def plot(self, ax: "Axes | None" = None, *, game: Any = None) -> "Axes":
        """Draw one game's ties.

        Args:
            ax: Where to draw; by default a new figure.
            game: Its name; by default the first.
        """
        from socialbandits.analyses.ties.figures import draw_ties
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new

        name = self._table["game"][0] if game is None else game
        draw_ties(ax := given_or_new(ax), self.to_networkx(name), f"Game {name}")
        return legible(ax)

    def figures(self) -> "dict[str, Figure]":
        """The report's figures by name, to restyle or save."""
        from socialbandits.results.report.fonts import by_name

        return by_name(report.pictures_of(self._table, self._fdr, self._graphs()))

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the table as CSV, the network as GraphML and GEXF, the figures and the report."""
        with claim(Path(folder), _work_of(self._games, self._fdr), overwrite) as claimed:
            self._write(claimed)

    def _game(self, name: Any) -> Game:
        games = {game.name: game for game in self._games.games}
        if str(name) not in games:
            raise unknown("game", name, games)
        return games[str(name)]

    def _graphs(self) -> "dict[str, nx.DiGraph]":
        return {game: self.to_networkx(game) for game in self._table["game"].unique()}

    def _write(self, folder: ResultFolder) -> None:
        title, graph = f"Ties in {self._name}", self.to_networkx()
        with folder.writing(title=title, notices=self.notices, fdr=self._fdr):
            write_csv(folder.file("ties.csv"), self._table)
            write_graphml(folder.file("ties.graphml"), graph)
            write_gexf(folder.file("ties.gexf"), graph)
            found = self._table, self._fdr, self._graphs()
            report.write_report(
                title, f"{self._name}: {self._games}", self.notices, *found, folder.file
            )


def ties(
    recording: Any,
    out: str | Path | None = None,
    *,
    fdr: float = 0.05,
    overwrite: bool = False,
    workers: int | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Ties:
    """Find who follows whom in each game, as `socialbandits ties` does.

    Every pair is tested, whoever could see whom. A cue that two players share looks like a tie.
    Where the data show that the false discovery rate would not hold, pairs get no verdict.

    Args:
        recording: A `Recording`, or anything that `read_recording` takes.
        out: A folder for the table, the network, the figure and the report.
        fdr: The share of the ties found that may be false, over all games together.
        overwrite: Replace other results in `out`.
        workers: Cores to use; by default all.
        progress: Show a bar; by default only in a terminal.
        **reading: Options of `read_recording`, such as `columns`.
    """
    require(isinstance(fdr, Real) and 0 < fdr < 1, f"fdr is {fdr!r}; give a share such as 0.05")
    recording = as_recording(recording, reading)
    _check_suits(recording._games)
    how = count_workers(workers), options_from(None, workers, None, progress).progress
    if out is None:
        return _found(recording, float(fdr), *how)
    with claim(Path(out), _work_of(recording._games, float(fdr)), overwrite) as folder:
        found = _found(recording, float(fdr), *how)
        found._write(folder)
    return found


def _check_suits(games: Games) -> None:
    games.check_has_rewards("a search for ties")
    require(
        games.company != "alone"
        and any(len(game.players) > 1 and game.seats_of_people for game in games.games),
        "nobody shares a game with anybody, so there can be no ties; check the columns of games "
        "and players (--columns)",
    )
    require(
        games.arms <= _MOST_ARMS,
        f"{games.arms:,} arms is past the limit of {_MOST_ARMS} for a search for ties; check the "
        "column of arms (--columns arm=COLUMN)",
    )
    largest = max(len(game.players) for game in games.games)
    require(
        largest <= _MOST_PLAYERS,
        f"{largest:,} players in one game is past the limit of {_MOST_PLAYERS:,} for a search for "
        "ties; name the column of their rooms, as in --columns game=room",
    )
    cells = max(len(g.arms) * games.arms * (games.arms + len(g.players)) for g in games.games)
    check_memory(cells * _BYTES_FOR_A_CELL, "a search for ties", "use fewer rounds or arms")


def _found(recording: Recording, fdr: float, workers: int, progress: bool) -> Ties:
    games = recording._games
    people = [person for person in games.people if len(person.game.players) > 1]
    with Team(workers, progress) as team:
        team.doing = "Finding ties"
        table = ties_table(games, people, team.each(games.arms, pulls_on, people), fdr)
    notices = list(cautions(table))
    if lone := len(games.people) - len(people):
        notices.insert(0, f"left out {counted(lone, 'player')} who played alone")
    notify(*notices)
    return Ties(recording, table, fdr, recording.notices + notices)


def _work_of(games: Games, fdr: float) -> Work:
    return Work({identity_of("ties", games.content(), fdr): 1}, _ALWAYS_WRITTEN)
