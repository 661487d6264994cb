"""The result of `ties`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from socialbandits.analyses.ties import findings
from socialbandits.errors import unknown
from socialbandits.results.base import BaseResult
from socialbandits.results.contents import Contents
from socialbandits.results.report.picture import Picture

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes

_MOST_PRINTED = 30


@dataclass(frozen=True)
class TiesContents(Contents):
    """The tables `ties` and `players`, with the rate at which ties were judged."""

    FACTS = ("fdr", "recording")
    NO_CSV = ("players",)

    fdr: float
    recording: str = ""  # its size, in words
    is_fit_checked: bool = True  # without that check, the rate may be far higher than `fdr`


class Ties(BaseResult[TiesContents]):
    """The evidence that each person follows each other player, as `ties` returns it.

    The main table is `"ties"`. It has a row for each ordered pair, with `weight`, `z`, `p`, `q` and
    `is_tie`. Where there is no verdict, `p` and `q` are NaN, `is_tie` is False, and `flags` says
    why. `"players"` lists every seat of every game.
    """

    _contents_class, _summary = TiesContents, "ties"

    def to_networkx(self, game: Any = None) -> "nx.DiGraph":
        """Return the ties that were found, as a graph.

        Args:
            game: Its name. By default all are in one graph; if there are several, a node is then
                called "game: player".

        Returns:
            A graph in which u → v means that u follows v, with its `weight`. A node whose
            `no_verdict` is true has no arrows out, whomever it follows.
        """
        import networkx as nx

        players, pairs = self._contents.tables["players"], self._contents.tables["ties"]
        if game is not None:
            if not (is_own := players["game"] == str(game)).any():
                raise unknown("game", game, players["game"].unique())
            players, pairs = players[is_own], pairs[pairs["game"] == str(game)]
        has_several = players["game"].nunique() > 1

        def nodes(rows: pd.DataFrame, column: str) -> pd.Series:
            return rows["game"] + ": " + rows[column] if has_several else rows[column]

        graph, withheld = nx.DiGraph(), set(nodes(pairs[pairs["q"].isna()], "watcher"))
        attributes = players[["game", "is_person"]].to_dict("records")
        for node, own in zip(nodes(players, "player"), attributes, strict=True):
            graph.add_node(node, **own, no_verdict=node in withheld)
        rows = pairs[pairs["is_tie"]]
        ends = nodes(rows, "watcher"), nodes(rows, "watched")
        graph.add_weighted_edges_from(zip(*ends, rows["weight"], strict=True))
        return graph

    def plot(self, ax: "Axes | None" = None, *, game: Any = None) -> "Axes":
        """Draw one game's ties.

        Args:
            ax: Where to draw; by default a new figure.
            game: Its name; by default the first.

        Returns:
            The axes.
        """
        from socialbandits.analyses.ties.figures import draw_ties
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new

        name = self.summary()["game"][0] if game is None else game
        draw_ties(ax := given_or_new(ax), self.to_networkx(name), f"Game {name}")
        return legible(ax)

    def _overview(self) -> Iterator[str | pd.DataFrame]:
        """Yield what is printed: the ties that were found, if they are few, and the verdict."""
        yield self._contents.recording
        if self._contents.is_fit_checked:
            if 0 < len(found := findings.found_ties(self.summary())) <= _MOST_PRINTED:
                yield found
            yield from findings.verdicts(self.summary(), self._contents.fdr)
        else:
            yield findings.UNCHECKED
        yield findings.ASSUMES

    def _pictures(self) -> Iterator[Picture]:
        """Yield the figures of the ties and their evidence."""
        from socialbandits.analyses.ties.page import pictures_of

        graphs = {game: self.to_networkx(game) for game in self.summary()["game"].unique()}
        return pictures_of(self.summary(), self._contents.fdr, graphs)
