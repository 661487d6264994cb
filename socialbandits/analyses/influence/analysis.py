"""Influence as cause: how much one stubborn agent changes everyone else's regret."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from socialbandits.analyses.influence import centrality
from socialbandits.analyses.influence import effects as causal
from socialbandits.analyses.influence.interventions import cost_of_lock_in, effects_of_forcing
from socialbandits.core.fingerprints import fingerprint
from socialbandits.core.folder_paths import SCENARIO
from socialbandits.core.randomness import fold, run_key
from socialbandits.errors import notify, require, unknown
from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.policies.scripted import Stubborn
from socialbandits.results.chunks import ChunkFolder
from socialbandits.results.claims import Work
from socialbandits.results.files import write_csv
from socialbandits.results.folder import ResultFolder, claim
from socialbandits.results.inputs import Inputs
from socialbandits.results.manifest import read_manifest
from socialbandits.results.report.formatting import as_text, readable
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition, Size
from socialbandits.study.simulation.engine_choice import choose_engine
from socialbandits.study.simulation.plan import MemoryStore, Store
from socialbandits.study.simulation.play import Options
from socialbandits.study.simulation.replay import Replayed
from socialbandits.world.bandit import Bandit
from socialbandits.world.groups import Group, as_groups
from socialbandits.world.observation import Observation
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.setting import Setting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 20
_ALWAYS_WRITTEN = ("influence.csv", "predictors.csv", "report.html", "influence.png")


class Influence:
    """Agents ranked by the effect of forcing them onto one arm. `influence` returns one.

    Attributes:
        notices: What was assumed or sampled.
    """

    _identity: str  # of what was played, so that saving replaces no other results
    _condition: Condition

    def __init__(
        self, title: str, table: pd.DataFrame, predictors: pd.DataFrame, notices: list[str]
    ) -> None:
        self._title, self._table, self._predictors, self.notices = title, table, predictors, notices

    def __repr__(self) -> str:
        hidden = len(self._table) - _SHOWN
        more = f"\n… and {hidden} more" if hidden > 0 else ""
        top = readable(self._table.head(_SHOWN).drop(columns="verdict"))
        predictors = readable(self._predictors)
        return f"{self._title}\n{as_text(top)}{more}\n\n{as_text(predictors)}"

    def summary(self) -> pd.DataFrame:
        """A row for each agent, most influential first.

        `effect` is the change in the mean regret of all other agents. The 95% intervals of the
        effects hold all at once, and so do those of the ranks.
        """
        return self._table.copy()

    def predictors(self) -> pd.DataFrame:
        """The rank correlation of followers, PageRank and betweenness with influence."""
        return self._predictors.copy()

    def plot(self, ax: "Axes | None" = None, *, against: str = "followers") -> "Axes":
        """Draw influence against `"followers"`, `"pagerank"` or `"betweenness"`."""
        from socialbandits.analyses.influence.figures import draw_influence
        from socialbandits.results.report.fonts import legible
        from socialbandits.results.report.style import given_or_new, legend

        if against not in centrality.CENTRALITIES:
            raise unknown("centrality", against, centrality.CENTRALITIES)
        ax, row = given_or_new(ax), centrality.CENTRALITIES.index(against)
        draw_influence(ax, self._table, against, self._predictors["correlation"][row])
        legend(ax)
        return legible(ax)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the tables as CSV files, with the figure and the report, as the command does."""
        with claim(Path(folder), _work_of(self._condition, self._identity), overwrite) as claimed:
            self._write(claimed)

    def _write(self, folder: ResultFolder) -> None:
        from socialbandits.analyses.influence.page import write_report

        notices = folder.shareable(self.notices)
        with folder.writing(title=self._title, notices=notices):
            write_csv(folder.file("influence.csv"), self._table)
            write_csv(folder.file("predictors.csv"), self._predictors)
            tables = self._table, self._predictors
            write_report(self._title, notices, *tables, self._condition, folder.file)


def influence(
    network: Any,
    bandit: Bandit,
    policy: Policy,
    *,
    arm: Any = "worst",
    sample: int = 100,
    rounds: int = 1000,
    runs: int = 200,
    seed: int = 0,
    groups: Sequence[Group] = (),
    weight: str | bool | None = None,
    engine: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    traits: Mapping[str, Any] | None = None,
    observation: Observation | None = None,
    rewiring: Rewiring | None = None,
) -> Influence:
    """Force each agent in turn onto one arm, with the same draws, and measure the others.

    The other arguments are those of `simulate`. A random network is drawn once. With
    `rewiring`, run 0 is played first, and the network that it ends with is then held fixed.

    Args:
        arm: `"worst"` to rank agents by the harm they can do, or `"best"` by the good.
        sample: On a larger graph, only so many agents are tried: half of them the most
            followed, and half at random.
    """
    parts = as_network(network, weight), bandit, policy, as_groups(groups), rewiring
    setting = Setting(*parts, traits=dict(traits or {}), observation=observation)
    condition = Condition(policy.kind, setting, Size(rounds, runs, seed))
    setting.check_sight(condition.size.rounds)
    return influence_in(condition, arm, sample, Options(engine, workers, cluster), MemoryStore())


def condition_in(
    source: str, label: str | None, reading: dict[str, Any], **changes: Any
) -> Condition:
    """One of a scenario's conditions with a network, or else Target-UCB on a graph file."""
    path = Path(source)
    scenario: Any = source
    if path.suffix.lower() != ".toml" and (path.suffix or path.is_file()):
        network = {"kind": "file", "path": source, **reading}
        condition = {"name": path.name, "policy": "target-ucb", "network": network}
        scenario = {"bandit": {"arms": 10}, "condition": [condition]}
        notify("the agents play Target-UCB on 10 uniform arms; a scenario can say otherwise")
    else:
        require(not reading, f"with a scenario, set {', '.join(reading)} in its network table")
    conditions = read_study(scenario, **changes).conditions
    networked = {each.label: each for each in conditions if each.setting.agents > 1}
    require(networked, f"{source} has no condition with a network")
    if label is not None and label not in networked:
        raise unknown("condition", label, networked)
    return replace(networked[label or next(iter(networked))], measures={})


def check_source_is_kept(source: str, out: Path) -> None:
    """Replacing a study's results removes its scenario, and these results bring none."""
    if Path(source).resolve() == (out / SCENARIO).resolve() and (manifest := read_manifest(out)):
        require(
            SCENARIO not in manifest["files"],
            f"{source} would be removed with the results in {out}; use another folder (--out)",
        )


def influence_into(
    out: Path, overwrite: bool, condition: Condition, arm: Any, sample: int, options: Options
) -> Influence:
    identity = _identity_of(condition, arm, sample)
    with claim(out, _work_of(condition, identity), overwrite) as folder:
        found = influence_in(condition, arm, sample, options, ChunkFolder(out, within=identity))
        found._write(folder)
    return found


def _identity_of(condition: Condition, arm: Any, sample: int) -> str:
    return fingerprint("influence", condition.identity, arm, sample)


def _work_of(condition: Condition, identity: str) -> Work:
    inputs = Inputs([condition])
    plan = {identity: condition.size.runs}
    return Work(plan, _ALWAYS_WRITTEN, {}, inputs.sources, inputs.private_notices)


def influence_in(
    condition: Condition, arm: Any, sample: int, options: Options, store: Store
) -> Influence:
    require(arm in ("worst", "best"), f'arm is {arm!r}; use "worst" or "best"')
    require(sample in range(2, 5001), f"sample is {sample}; use 2 to 5,000")
    require(condition.size.runs > 1, "an interval needs at least 2 runs")
    require(condition.setting.agents > 1, "influence needs a network of at least 2 agents")
    notices = condition.setting.notices()
    given, condition = condition, _on_one_graph(condition, options, notices)
    graph = condition.setting.network.sample
    agents = np.arange(graph.agents)
    if graph.agents > sample:
        shuffled = np.argsort(fold(run_key(condition.size.seed, -2), agents))
        top = shuffled[np.argsort(-graph.followers()[shuffled], kind="stable")[: sample // 2]]
        agents = np.sort([*top, *shuffled[~np.isin(shuffled, top)][: sample - len(top)]])
        notices.append(
            f"only a sample of {sample} of the {graph.agents:,} agents is tried: the {len(top)} "
            "most followed, and the rest at random. Ranks and correlations are within it"
        )
    if graph.agents > centrality.EXACT_BETWEENNESS_UP_TO:
        notices.append(f"betweenness is estimated from {centrality.SOURCES} sources")
    notify(*notices)
    changes = effects_of_forcing(condition, agents.tolist(), Stubborn(arm), options, store)
    effects = causal.Effects(changes, 1 if arm == "worst" else -1, cost_of_lock_in(condition))
    central = centrality.centralities(graph).iloc[agents].reset_index(drop=True)
    table = effects.table().join(central)
    table.insert(0, "label", [str(label) for label in graph.labels[agents]])
    table = table.sort_values("rank", kind="stable", ignore_index=True)
    title = f"{condition.label}: one agent forced onto the {arm} arm"
    found = Influence(title, table, effects.predictors(central), notices)
    found._identity, found._condition = _identity_of(given, arm, sample), given
    return found


def _with_first_leaders(setting: Setting, seed: int) -> Setting:
    """`top` means the most followed at the start of run 0, and not those who came to lead."""
    run, bandit = setting.draw(seed, [0]), setting.bandit
    labels, places = run.graphs[0].labels, run.membership[0]
    groups = tuple(group.pinned(labels[places == n]) for n, group in enumerate(setting.groups))
    if bandit.new_arm:
        bandit = replace(bandit, new_arm=bandit.new_arm.pinned(labels[run.knowers[0]]))
    return replace(setting, groups=groups, bandit=bandit)


def _on_one_graph(condition: Condition, options: Options, notices: list[str]) -> Condition:
    setting = condition.setting
    if setting.rewiring:
        graph = Replayed(condition, 0, choose_engine(condition, options.engine)[0])._end
        notices.append("the graph is the one that rewiring left at the end of run 0, held fixed")
        setting = _with_first_leaders(setting, condition.size.seed)
        if setting.differences.names or any(group.share or group.count for group in setting.groups):
            notices.append(
                "traits and groups that are drawn at random are drawn afresh in every run, so an "
                "effect is that of the agent's place, and not of what earned it that place"
            )
    elif setting.network.random:
        graph = setting.draw(condition.size.seed, [0]).graphs[0]
        notices.append("the graph is the one drawn for run 0, held fixed")
    else:
        return condition
    return replace(condition, setting=replace(setting, network=as_network(graph), rewiring=None))
