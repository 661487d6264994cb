"""Who follows whom, from people's choices and their own rewards."""

from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from socialbandits.analyses.fitting.games import Games
from socialbandits.analyses.fitting.recording import Recording, as_recording
from socialbandits.analyses.ties.logit import TieWeights, tie_weights
from socialbandits.analyses.ties.result import Ties, TiesContents
from socialbandits.analyses.ties.tables import cautions, players_table, ties_table
from socialbandits.core.limits import check_memory
from socialbandits.errors import counted, require
from socialbandits.results.analysis import Analysis
from socialbandits.results.claims import Work, work_identified_by
from socialbandits.results.folder import ResultFolder
from socialbandits.results.graph_files import write_gexf, write_graphml
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

_ALWAYS_WRITTEN = ("ties.csv", "ties.graphml", "ties.gexf", "report.html")
_MOST_ARMS, _MOST_PLAYERS = 200, 1000
_BYTES_FOR_A_CELL = 64  # of one person's logit, which holds several copies of its features


def ties(
    recording: Any,
    out: str | Path | None = None,
    *,
    fdr: float = 0.05,
    overwrite: bool = False,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
    **reading: Any,
) -> Ties:
    """Find who follows whom in each game, as `socialbandits ties` does.

    Every pair is tested, whoever could see whom. A cue that two players share looks like a tie.
    Where the data show that the false discovery rate would not hold, pairs get no verdict.

    Args:
        recording: A `Recording`, or anything that `read_recording` takes.
        out: The result folder, where work is saved as it goes and resumed.
        fdr: The share of the ties found that may be false, over all games together.
        overwrite: Replace other results in `out`.
        workers: Cores to use; by default all.
        cluster: A `dask.distributed.Client`, or a scheduler's address.
        progress: Show a bar; by default only in a terminal.
        **reading: Options of `read_recording`, such as `columns`.

    Returns:
        The evidence for a tie in every ordered pair.

    Examples:
        >>> import socialbandits as sb
        >>> list(sb.ties("simulated-class").to_networkx(game=1))
        ['1', '2', '3', '4', '5', '6']
    """
    require(isinstance(fdr, Real) and 0 < fdr < 1, f"fdr is {fdr!r}; give a share such as 0.05")
    options = Options(None, workers, cluster, progress)
    return TiesAnalysis(as_recording(recording, reading), float(fdr), options).run(out, overwrite)


class TiesAnalysis(Analysis[Ties]):
    """What `ties` does."""

    def __init__(self, recording: Recording, fdr: float, options: Options) -> None:
        super().__init__(options)
        _check_suits(recording._games)
        self._recording, self._fdr, self.notices = recording, fdr, recording.notices

    def describe_work(self) -> Work:
        """Return the work's identity: the games and the false discovery rate."""
        content = "ties", self._recording._games.content(), self._fdr
        return work_identified_by(content, _ALWAYS_WRITTEN)

    def compute(self, runner: Runner) -> Ties:
        """Fit a logit to each person, and return the table of ties."""
        games = self._recording._games
        people = [person for person in games.people if len(person.game.players) > 1]
        if lone := len(games.people) - len(people):
            self.say(f"left out {counted(lone, 'player')} who played alone")
        runner.caption = "Finding ties"
        weights = runner.map(tie_weights, games.arms, people, saved_as=TieWeights)
        table = ties_table(games, people, weights, self._fdr)
        self.say(*cautions(table))
        tables, title = {"ties": table, "players": players_table(games)}, self._recording._name
        return Ties(
            TiesContents(f"Ties in {title}", self.notices, tables, self._fdr, str(games)), self
        )

    def sections(self, result: Ties, place: "Place") -> "list[Section]":
        """Save the figures of the ties, and return the sections of their page."""
        from socialbandits.analyses.ties.page import sections_of

        return sections_of(result, repr(self._recording), place)

    def write_files(self, result: Ties, folder: ResultFolder) -> None:
        """Write the network of ties as GraphML and GEXF."""
        graph = result.to_networkx()
        write_graphml(folder.file("ties.graphml"), graph)
        write_gexf(folder.file("ties.gexf"), graph)


def _check_suits(games: Games) -> None:
    """Raise `InputError` unless ties can be looked for in these games, within the limits."""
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
