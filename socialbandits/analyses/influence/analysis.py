"""Influence as cause: how much one stubborn agent changes everyone else's regret."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from socialbandits.analyses.influence import centrality
from socialbandits.analyses.influence.effects import Effects
from socialbandits.analyses.influence.interventions import cost_of_lock_in, effects_of_forcing
from socialbandits.analyses.influence.result import Influence
from socialbandits.core.fingerprints import fingerprint
from socialbandits.core.folder_paths import SCENARIO
from socialbandits.core.graph import Graph
from socialbandits.core.randomness import fold, run_key
from socialbandits.errors import InputError, require, unknown
from socialbandits.networks import as_network
from socialbandits.policies import Policy
from socialbandits.policies.scripted import Stubborn
from socialbandits.results.analysis import Analysis
from socialbandits.results.claims import Work
from socialbandits.results.contents import Contents
from socialbandits.results.manifest import read_manifest
from socialbandits.results.saved_scenario import work_with_scenario
from socialbandits.running.options import Options
from socialbandits.running.runner import Runner
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition, Size, Study
from socialbandits.study.simulate import study_of
from socialbandits.study.simulation.engine_choice import choose_engine
from socialbandits.study.simulation.replay import Replayed
from socialbandits.world.bandit import Bandit
from socialbandits.world.draws import Draw
from socialbandits.world.groups import Group
from socialbandits.world.observation import Observation
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.setting import Setting

if TYPE_CHECKING:
    from socialbandits.results.report.page import Place, Section

_ALWAYS_WRITTEN = ("influence.csv", "predictors.csv", "report.html", "influence.png")


def influence(
    network: Any,
    bandit: Bandit | None = None,
    policy: Policy | None = None,
    *,
    out: str | Path | None = None,
    condition: str | None = None,
    arm: Any = "worst",
    sample: int = 100,
    rounds: int | None = None,
    runs: int = 200,
    seed: int | None = None,
    groups: Sequence[Group] = (),
    weight: str | bool | None = None,
    traits: Mapping[str, Any] | None = None,
    observation: Observation | None = None,
    rewiring: Rewiring | None = None,
    overwrite: bool = False,
    engine: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
    trust_code: bool = False,
    activity: float | Draw | None = None,
    turnover: float | None = None,
) -> Influence:
    """Force each agent in turn onto one arm, with the same draws, and measure the others.

    Give either a scenario, as to `run`, or a network, a bandit and a policy, as to `simulate`.
    The arguments that are not listed here are theirs. A random network is drawn once. With
    rewiring, run 0 is played first, and the network that it ends with is then held fixed.

    Args:
        network: A network; or, with no bandit and no policy, a scenario.
        out: The result folder, where work is saved as it goes and resumed.
        condition: The label of the scenario's condition; by default the first with a network.
        arm: `"worst"` to rank agents by the harm they can do, or `"best"` by the good.
        sample: On a larger graph, only so many agents are tried: half of them the most
            followed, and half at random.
        rounds: Rounds in a run; by default the scenario's, or 1,000.
        seed: Decides every random draw; by default the scenario's, or 0.

    Returns:
        The agents, ranked by their effect on everyone else's regret.

    Examples:
        >>> import networkx as nx, socialbandits as sb
        >>> arms = sb.Bernoulli([0.6, 0.4])
        >>> ranked = sb.influence(nx.star_graph(5), arms, sb.TargetUCB(), rounds=300, runs=50)
        >>> ranked.summary()["label"][0]  # the hub
        '0'
    """
    parts = {"groups": groups, "rewiring": rewiring, "traits": traits, "observation": observation}
    rules = {"activity": activity, "turnover": turnover}
    if bandit is None and policy is None:
        require(
            isinstance(network, str | Path)
            or (isinstance(network, Mapping) and "kind" not in network),
            "with a network, give a bandit and a policy too; or else give a scenario alone",
        )
        given = [name for name, value in (parts | {"weight": weight}).items() if value]
        given += [name for name, value in rules.items() if value is not None]
        require(not given, f"with a scenario, set {' and '.join(given)} in the scenario")
        if out is not None and not isinstance(network, Mapping):
            _check_scenario_is_kept(Path(network), Path(out))
        study = read_study(network, runs=runs, rounds=rounds, seed=seed, trust_code=trust_code)
    elif isinstance(bandit, Bandit) and policy is not None:
        size = Size(1000 if rounds is None else rounds, runs, 0 if seed is None else seed)
        study = study_of(network, bandit, policy, size, weight, parts | {"rules": rules})
    else:
        raise InputError(
            "give a network, a bandit and a policy; or a scenario, with any folder as out=…"
        )
    options = Options(engine, workers, cluster, progress)
    return InfluenceAnalysis(study, condition, arm, sample, options).run(out, overwrite)


class InfluenceAnalysis(Analysis[Influence]):
    """What `influence` does, for one condition of a study."""

    def __init__(
        self, study: Study, label: str | None, arm: Any, sample: int, options: Options
    ) -> None:
        super().__init__(options)
        networked = {x.label: n for n, x in enumerate(study.conditions) if x.setting.agents > 1}
        require(networked, "influence needs a condition with a network of at least 2 agents")
        if label is not None and label not in networked:
            raise unknown("condition", label, networked)
        point = networked[label or next(iter(networked))]
        condition = replace(study.conditions[point], measures={})
        require(arm in ("worst", "best"), f'arm is {arm!r}; use "worst" or "best"')
        require(sample in range(2, 5001), f"sample is {sample}; use 2 to 5,000")
        require(condition.size.runs > 1, "an interval needs at least 2 runs")
        self._study, self._condition = study.only(point), condition
        self._arm, self._sample = arm, sample

    def describe_work(self) -> Work:
        """Return the work's identity, with the scenario and inputs that its folder keeps."""
        identity = fingerprint("influence", self._condition.identity, self._arm, self._sample)
        plan = {identity: self._condition.size.runs}
        work = work_with_scenario(self._study, plan, _ALWAYS_WRITTEN)
        return work._replace(chunks_within=identity)

    def fix_identity(self) -> None:
        """Fingerprint the condition alone, since a large graph is slow to list for a folder."""
        _ = self._condition.identity

    def compute(self, runner: Runner) -> Influence:
        """Force each agent in turn, and return the ranking with its centralities."""
        self.say(*self._condition.setting.notices(self._condition.size.rounds))
        condition = self._on_one_graph()
        graph = condition.graph
        if condition.setting.has("lists_arcs"):
            self.say("the centralities are those of the graph that links all who meet")
        agents = self._agents_to_try(graph)
        if graph.agents > centrality.EXACT_BETWEENNESS_UP_TO:
            self.say(f"betweenness is estimated from {centrality.SOURCES} sources")
        changes = effects_of_forcing(condition, agents.tolist(), Stubborn(self._arm), runner)
        effects = Effects(changes, 1 if self._arm == "worst" else -1, cost_of_lock_in(condition))
        central = centrality.centralities(graph).iloc[agents].reset_index(drop=True)
        table = effects.table().join(central)
        table.insert(0, "label", [str(label) for label in graph.labels[agents]])
        tables = {
            "influence": table.sort_values("rank", kind="stable", ignore_index=True),
            "predictors": effects.predictors(central),
        }
        title = f"{condition.label}: one agent forced onto the {self._arm} arm"
        return Influence(Contents(title, self.notices, tables), self)

    def sections(self, result: Influence, place: "Place") -> "list[Section]":
        """Save the ranking's figure, and return the sections of its page."""
        from socialbandits.analyses.influence.page import sections_of

        return sections_of(result, self._condition, place)

    def _agents_to_try(self, graph: Graph) -> np.ndarray:
        """Return all agents, or on a large graph the most followed and as many at random."""
        agents, sample = np.arange(graph.agents), self._sample
        if graph.agents <= sample:
            return agents
        shuffled = np.argsort(fold(run_key(self._condition.size.seed, -2), agents))
        top = shuffled[np.argsort(-graph.followers()[shuffled], kind="stable")[: sample // 2]]
        self.say(
            f"only a sample of {sample} of the {graph.agents:,} agents is tried: the {len(top)} "
            "most followed, and the rest at random. Ranks and correlations are within it"
        )
        return np.sort([*top, *shuffled[~np.isin(shuffled, top)][: sample - len(top)]])

    def _on_one_graph(self) -> Condition:
        """Return the condition with run 0's graph held fixed, if its graph is random or rewired."""
        condition, setting = self._condition, self._condition.setting
        if setting.arcs_move_every:
            graph = Replayed(condition, 0, choose_engine(condition, self.options.engine)[0])._end
            self.say("the graph is the one that rewiring left at the end of run 0, held fixed")
            setting = _with_first_leaders(setting, condition.size.seed)
            if setting.differences.names or any(x.share or x.count for x in setting.groups):
                self.say(
                    "traits and groups that are drawn at random are drawn afresh in every run, so "
                    "an effect is that of the agent's place, and not of what earned it that place"
                )
        elif setting.network.random:
            graph = setting.draw(condition.size.seed, [0]).graphs[0]
            self.say("the graph is the one drawn for run 0, held fixed")
        else:
            return condition
        if setting.counts_seen:  # which may have followed from the rewiring
            seen = replace(setting.observation or Observation(), history="seen")
            setting = replace(setting, observation=seen)
        setting = replace(setting, network=as_network(graph), rewiring=None)
        return replace(condition, setting=setting)


def _check_scenario_is_kept(scenario: Path, out: Path) -> None:
    """Raise `InputError` if a study's own scenario would be replaced by one of its conditions."""
    if scenario.resolve() == (out / SCENARIO).resolve() and (manifest := read_manifest(out)):
        require(
            SCENARIO not in manifest["files"] or "influence.csv" in manifest["files"],
            f"{scenario} would be removed with the results in {out}; use another folder (--out)",
        )


def _with_first_leaders(setting: Setting, seed: int) -> Setting:
    """Return the setting with each `top` group fixed as the most followed at the start of run 0."""
    run, bandit = setting.draw(seed, [0]), setting.bandit
    labels, places = run.graphs[0].labels, run.membership[0]
    groups = tuple(group.pinned(labels[places == n]) for n, group in enumerate(setting.groups))
    if new_arm := bandit.new_arm:
        bandit = replace(bandit, new_arm=new_arm.pinned(labels[new_arm._knowers(run)[0]]))
    return replace(setting, groups=groups, bandit=bandit)
