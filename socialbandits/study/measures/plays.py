"""Keeps every play of a batch, and hands out its runs one at a time."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from socialbandits.core.graph import Graph
from socialbandits.running.stores import Chunk
from socialbandits.scenario.study import Condition
from socialbandits.stats.rounds import SNAPSHOTS, evenly_spaced
from socialbandits.study.measures.base import Measure
from socialbandits.study.measures.outcome import group_names
from socialbandits.study.measures.withheld_attributes import withholding
from socialbandits.world.batch import Batch, Stretch
from socialbandits.world.mind import NO_ARM

if TYPE_CHECKING:
    import networkx as nx

BYTES_PER_PLAY = 56


class Recorder(Measure):
    """Keeps every play of a batch, and snapshots of its networks, from which each `Run` is made."""

    @classmethod
    def applies_to(cls, condition: Condition) -> bool:
        """Return False, so that no study takes this measure by itself."""
        return False

    def __init__(self, batch: Batch, condition: Condition) -> None:
        super().__init__(batch, condition)
        self.starts = _graphs_of_places(batch)
        self.stops = set(evenly_spaced(self.rounds, SNAPSHOTS).tolist())
        self._snapshots: dict[int, tuple[list[Graph], np.ndarray]] = {}  # with who is there
        self._stretches: list[tuple[np.ndarray, ...]] = []

    def results(self) -> Chunk:
        """Return no arrays."""
        return {}

    def wants_history(self) -> bool:
        """Return True, since every action and reward is kept."""
        return True

    def see(self, stretch: Stretch) -> None:
        """Keep the actions, rewards, losses, ages and means of a stretch of rounds."""
        means = np.broadcast_to(stretch.means, (len(stretch.actions), *stretch.means.shape[1:]))
        self._stretches.append(
            (stretch.actions, stretch.rewards, stretch.losses, stretch.ages, means)
        )
        if self.batch.round in self.stops:
            self._snapshots[self.batch.round] = _graphs_of_places(self.batch), self.batch.there()

    def snapshots(self, place: int) -> dict[int, Graph]:
        """Return one run's graph before round 1 and at each snapshot, or its contacts then."""
        last, schedule = self.rounds_played[place], self.batch.setting.network.schedule
        found = {} if schedule else {0: self.starts[place]}
        for t, (graphs, there) in self._snapshots.items():
            t, graph = min(t, last), graphs[place]  # a subclass may have stopped early
            if schedule:
                (graph,) = schedule.graphs_in(t, self.batch.runs.start_keys[[place]])
            found[t] = _among(graph, there[place])
        return found

    def pieces(self, place: int) -> Iterator[list[np.ndarray]]:
        """Yield one run's actions, rewards, losses, ages and means, as lists of stretches."""
        for arrays in zip(*self._stretches, strict=True):
            yield [array[:, place] for array in arrays]

    @cached_property
    def rounds_played(self) -> list[int]:
        """Return how many rounds each run played, which is fewer if a subclass stopped it."""
        return [each.rounds for each in self.batch.remarks()] or [self.rounds] * len(self.starts)

    @cached_property
    def ends(self) -> list[Graph]:
        """Return each run's graph after the last round."""
        return list(map(_among, _graphs_of_places(self.batch), self.batch.there()))

    @cached_property
    def regret(self) -> np.ndarray:
        """Return the regret after the last round, as [run, agent]."""
        return self.batch.regret()

    @cached_property
    def traits(self) -> dict[str, np.ndarray]:
        """Return the traits of the agents of the last round, as [run, agent], by name."""
        return self.batch.traits()

    @cached_property
    def means(self) -> np.ndarray:
        """Return the runs' means in the last round, as [run, arm]."""
        return self.batch.means()

    @cached_property
    def own_means(self) -> np.ndarray:
        """Return the agents' means in the last round, as `Batch.own_means` does."""
        return self.batch.own_means()


def _among(graph: Graph, there: np.ndarray) -> Graph:
    """Return a graph without the edges of those who are not there."""
    if there.all():
        return graph
    graph = graph.listed()
    kept = there[graph.source] & there[graph.target]
    weight = None if graph.weight is None else graph.weight[kept]
    return replace(graph, source=graph.source[kept], target=graph.target[kept], weight=weight)


def _graphs_of_places(batch: Batch) -> list[Graph]:
    """Return each run's graph with its arcs as they are now."""
    if not batch.arcs_moved():
        return batch.runs.graphs
    (watcher, watched), weight = batch.arcs(), batch.arc_weights()
    run, source = np.divmod(watcher, batch.setting.agents)
    order = np.argsort(run, kind="stable")
    by_run = np.split(order, np.searchsorted(run[order], range(1, len(batch.runs.graphs))))
    return [
        replace(
            given,
            source=source[arcs],
            target=watched[arcs] % given.agents,
            weight=None if weight is None else weight[arcs],
            directed=True,
            complete=False,
        )
        for given, arcs in zip(batch.runs.graphs, by_run, strict=True)
    ]


def _whole(pieces: list[np.ndarray], rounds: int) -> np.ndarray:
    """Return the first `rounds` of some stretches as one contiguous array.

    NumPy's sums depend on the layout in memory, so that must not depend on the engine.
    """
    return np.ascontiguousarray(np.concatenate(pieces)[:rounds])


class Run:
    """Every action and reward of one run. A measure of your own is given one.

    Attributes:
        run: The run's number.
        labels: The agents' labels, in the order of the arrays' columns.
        groups: The name of each agent's group.
        camps: Each agent's camp of tastes, from 0; None if there are no camps.
        traits: For each trait and each drawn parameter, every agent's value in the last round.
        actions: The arm played, indexed by round − 1 and agent; −1 if the agent sat out.
        rewards: What it paid, indexed likewise.
        losses: What it added to regret, indexed likewise; 0 for a best arm.
        ages: The agent's age, indexed likewise: 1 in its first round, and 0 while it is absent.
        regret: Each agent's regret at the last round. Under turnover, a column or a value stands
            for a place, and so for all the agents who have been in it.
        means: The arms' true means in the last round, before any tastes.
        own_means: Each agent's own means in the last round, indexed by agent and arm.

    Examples:
        >>> import socialbandits as sb
        >>> def first_arm_share(run):
        ...     return (run.actions == 0).mean()
        >>> arms, policy = sb.Bernoulli([0.6, 0.4]), sb.Stubborn(arm=0)
        >>> result = sb.simulate(None, arms, policy, runs=2, measures=[first_arm_share])
        >>> result.runs()["first_arm_share"].tolist()
        [1.0, 1.0]
    """

    _named: set[str] | None = None  # if set, the only node attributes that may be used

    def __init__(self, recorder: Recorder, place: int) -> None:
        runs, rounds = recorder.batch.runs, recorder.rounds_played[place]
        self._start, self._end = recorder.starts[place], recorder.ends[place]
        self.run = int(runs.numbers[place])
        self.labels: list[Hashable] = self._start.labels.tolist()
        self.groups = np.array(group_names(recorder.condition))[runs.membership[place]]
        self._snapshots: Callable[[], dict[int, Graph]] = partial(recorder.snapshots, place)
        camps = recorder.batch.camps
        self.camps: np.ndarray | None = None if camps is None else camps[place].copy()
        self.traits = {name: values[place].copy() for name, values in recorder.traits.items()}
        *played, self._means = recorder.pieces(place)
        self.actions, self.rewards, self.losses, self.ages = (
            _whole(each, rounds) for each in played
        )
        self.regret: np.ndarray = recorder.regret[place].copy()
        self.means: np.ndarray = recorder.means[place].copy()
        shape = len(self.labels), len(self.means)
        self.own_means: np.ndarray = np.broadcast_to(recorder.own_means[place], shape).copy()

    def __repr__(self) -> str:
        rounds, agents = self.actions.shape
        return f"<{type(self).__name__} of run {self.run}: {agents:,} agents, {rounds:,} rounds>"

    def means_by_round(self) -> np.ndarray:
        """Return the arms' true means in every round.

        Returns:
            An array indexed by round − 1 and arm. Before its launch a new arm has 0.
        """
        return _whole(self._means, len(self.actions))

    def to_frame(self) -> pd.DataFrame:
        """Return every play as a table.

        Returns:
            A row for each round and player, with the arm, the reward and the regret so far.
            Where an agent sat out, its arm and its reward are missing.

        Examples:
            >>> import socialbandits as sb
            >>> run = sb.simulate(None, sb.Bernoulli([1.0, 0.0]), sb.UCB(), runs=1).history()
            >>> list(run.to_frame())
            ['round', 'player', 'arm', 'reward', 'regret']
        """
        rounds, agents = self.actions.shape
        table = pd.DataFrame(
            {
                "round": np.repeat(np.arange(1, rounds + 1), agents),
                "player": np.tile(self._start.labels, rounds),
                "arm": self.actions.ravel(),
                "reward": self.rewards.ravel(),
                "regret": self.losses.cumsum(axis=0).ravel(),
            }
        )
        if (sat_out := table["arm"] == NO_ARM).any():
            table = table.astype({"arm": "Int64"})
            table.loc[sat_out, ["arm", "reward"]] = None
        return table

    def to_networkx(self) -> "nx.Graph":
        """Return the network after the last round, for networkx.

        Returns:
            A graph whose nodes carry their group, regret, followers, traits and any camp. An
            attribute of yours with such a name is kept too, as in `given_group`. Contacts link
            all who have met.
        """
        return self._with_columns(self._end, self._of_nodes())

    def networks(self) -> "dict[int, nx.Graph]":
        """Return the network over time.

        Returns:
            The network before round 1, under the key 0, and after 20 evenly spaced rounds. Nodes
            carry their group, traits and any camp, and their followers and regret at that time.
            If the arcs ever move, all the networks are directed. Contacts give the pairs who meet
            in each of those rounds, and have no key 0.
        """
        networks, regret = {}, np.vstack([np.zeros(len(self.labels)), self.losses.cumsum(axis=0)])
        for t, network in self._snapshots().items():
            columns = {"group": self.groups, **self._lasting()}
            columns |= {"followers": network.followers(), "regret": regret[t]}
            graph = self._with_columns(network, {k: v.tolist() for k, v in columns.items()})
            networks[t] = graph.to_directed() if self._end.directed else graph
        return networks

    def _lasting(self) -> dict[str, np.ndarray]:
        """Return the agents' traits and any camps, by name."""
        return self.traits | ({} if self.camps is None else {"camp": self.camps})

    def _shown(self, network: Graph) -> Graph:
        """Return a network with only those node attributes that may be used."""
        return network if self._named is None else withholding(network, self._named)

    def _with_columns(self, network: Graph, columns: dict[str, list[Any]]) -> "nx.Graph":
        """Return a network for networkx, with these columns added as node attributes."""
        graph = self._shown(network).to_networkx()
        for name, values in columns.items():
            for label, value in zip(self.labels, values, strict=True):
                data = graph.nodes[label]
                if name in data and not (name in self.traits and data[name] == value):
                    data[f"given_{name}"] = data.pop(name)
                if not pd.isna(value):
                    data[name] = value
        return graph

    def _of_nodes(self) -> dict[str, list[Any]]:
        """Return each agent's group, regret, followers, traits and camp, as columns by name."""
        columns = {"group": self.groups, "regret": self.regret, "followers": self._end.followers()}
        columns |= {"followers_at_start": self._start.followers(), **self._lasting()}
        return {name: values.tolist() for name, values in columns.items()}
