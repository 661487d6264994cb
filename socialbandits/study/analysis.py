"""Running a study, from a scenario or from Python objects."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from socialbandits.errors import counted, located, notify, require
from socialbandits.networks import Network, as_network
from socialbandits.networks.given import is_dict_of_networks
from socialbandits.policies import Policy
from socialbandits.results.chunks import ChunkFolder
from socialbandits.results.folder import claim
from socialbandits.scenario.building import Saving, table_of
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition, Size, Study, checked, new_study
from socialbandits.scenario.user_measures import load_measures, saved_measures
from socialbandits.study.records import Records
from socialbandits.study.result import Result, work_of, write_result
from socialbandits.study.simulation.dry_run import estimate
from socialbandits.study.simulation.plan import MemoryStore, Store, check_fits
from socialbandits.study.simulation.play import Options, run_study
from socialbandits.study.tables.tabulate import check_lead, check_measure_names, tabulate
from socialbandits.world.bandit import Bandit
from socialbandits.world.groups import Group, as_groups
from socialbandits.world.observation import Observation
from socialbandits.world.rewiring import Rewiring
from socialbandits.world.setting import Setting


def simulate(
    network: Any,
    bandit: Bandit,
    policy: Policy | Mapping[str, Policy],
    *,
    rounds: int = 1000,
    runs: int = 100,
    seed: int = 0,
    groups: Sequence[Group] = (),
    rewiring: Rewiring | None = None,
    weight: str | bool | None = None,
    model_class: type | None = None,
    agent_class: type | None = None,
    engine: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
    traits: Mapping[str, Any] | None = None,
    observation: Observation | None = None,
    measures: Callable | Sequence[Callable] | Mapping[str, Callable] = (),
) -> Result:
    """Play many runs of one policy on a network, or of several to compare them.

    Args:
        network: A networkx graph, in which u → v means that u watches v; a `Graph`; a scipy
            sparse matrix; a function from a seed to any of those, called for each run; a
            scenario's table, such as `{"kind": "loop", "agents": 20}`; or None for one agent.
            A dict of names and networks makes a condition of each.
        bandit: The arms, such as `Bernoulli([0.6, 0.4])`.
        policy: The policy of every agent in no group. A dict of names and policies makes a
            condition of each, compared with the first. With a dict of networks too, every
            policy plays on every network.
        rounds: Rounds in a run.
        runs: Independent runs.
        seed: Decides every random draw.
        groups: Agents reported apart, with policies of their own.
        rewiring: How agents change whom they watch.
        weight: The edge attribute to weigh neighbours by; True for a matrix's values.
        model_class: A subclass of `SocialBanditModel`. The study then runs on Mesa.
        agent_class: A subclass of `BanditAgent`. The study then runs on Mesa.
        engine: `"compiled"` or `"mesa"`; by default compiled wherever that is possible.
        workers: Cores to use; by default all.
        cluster: A `dask.distributed.Client`, or a scheduler's address.
        progress: Whether to show a bar; by default, only in a terminal.
        traits: Names, each with the `Draw` of a number for every agent.
        observation: How well agents see their neighbours; by default, perfectly.
        measures: Functions of a `Run` that return a number or a series. A dict names them.

    Examples:
        >>> import networkx as nx, socialbandits as sb
        >>> arms = sb.Bernoulli([0.6, 0.4])
        >>> result = sb.simulate(nx.cycle_graph(20), arms, sb.TargetUCB(), runs=10)
        >>> result.summary()["agents"].tolist()
        [20]
    """
    _check_subclasses(model_class, agent_class)
    size, functions = Size(rounds, runs, seed), load_measures(measures)
    parts: Any = {"groups": as_groups(groups), "rewiring": rewiring}
    parts |= {"traits": traits, "observation": observation}
    how: Any = {"model_class": model_class, "agent_class": agent_class, "measures": functions}
    conditions = [
        Condition(name, Setting(shape, bandit, each, **parts), size, **how)
        for name, shape, each in _combinations(network, weight, policy)
    ]
    title = ", ".join(
        map(str, network if is_dict_of_networks(network) else (x.name for x in conditions))
    )

    def table(saving: Saving) -> dict[str, Any]:
        tables = [{"name": each.name} | table_of(each.setting, saving) for each in conditions]
        if subclass := model_class or agent_class:
            tables = [each | {"policy": f"python:{subclass.__name__}"} for each in tables]
        own = {"measures": saved_measures(dict(functions))} if functions else {}
        return {"title": title, **size.to_table(), **own, "condition": tables}

    study = checked(new_study("study", title, conditions, table))
    return run_checked(study, None, False, options_from(engine, workers, cluster, progress))


def _combinations(network: Any, weight: Any, policy: Any) -> Iterator[tuple[str, Network, Any]]:
    """Each network with each policy, under the names that the dicts give them."""
    policies = policy if isinstance(policy, Mapping) else {getattr(policy, "kind", ""): policy}
    require(policies, "the dict of policies is empty")
    if not is_dict_of_networks(network):
        shape = as_network(network, weight)
        yield from ((str(name), shape, each) for name, each in policies.items())
        return
    require(network, "the dict of networks is empty")
    for where, given in network.items():
        with located(f'network "{where}"'):
            shape = as_network(given, weight)
        for name, each in policies.items():
            yield f"{where}, {name}" if policies is policy else str(where), shape, each


def run(
    scenario: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    runs: int | None = None,
    rounds: int | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    engine: str | None = None,
    workers: int | None = None,
    cluster: Any = None,
    progress: bool | None = None,
    trust_code: bool = False,
) -> Result:
    """Run a scenario, as `socialbandits run` does. The other arguments are `simulate`'s.

    Args:
        scenario: A bundled name, a TOML file, or a dict with the same keys. A dict may hold
            objects, such as a networkx graph for a `network` or a `Policy` for a `policy`.
        out: The result folder, where work is saved as it goes and resumed. By default the
            result is kept in memory.
        runs: In place of the scenario's.
        rounds: In place of the scenario's.
        seed: In place of the scenario's.
        overwrite: Whether other results in `out` may be replaced. Your own files never are.
        trust_code: Let a result folder's scenario run Python files that you have not run before.
    """
    study = read_study(scenario, runs=runs, rounds=rounds, seed=seed, trust_code=trust_code)
    return run_checked(study, out, overwrite, options_from(engine, workers, cluster, progress))


def run_checked(study: Study, out: str | Path | None, overwrite: bool, options: Options) -> Result:
    check_measure_names(study)
    check_lead(study)
    if out is None:
        store = MemoryStore()
        return Result(_records(study, store, options), study)
    check_fits(study, options.engine, in_memory=False)
    with claim(Path(out), work_of(study), overwrite) as folder:
        records = _records(study, folder.chunks, options)
        write_result(folder, records, study)
    return Result(records, study)


def estimate_for(study: Study, out: Path, options: Options) -> dict[str, str]:
    """What `run_checked` would take, given the work that is already saved in `out`."""
    notify(*study.notices)
    return estimate(study, ChunkFolder(out), options)


def _records(study: Study, store: Store, options: Options) -> Records:
    records, later = tabulate(study, store, play_with_notices(study, store, options))
    notify(*later)
    return records


def play_with_notices(study: Study, store: Store, options: Options) -> list[str]:
    """Gives the study's own notices first. Returns them, with those of the play."""
    early = list(dict.fromkeys([*study.notices, *_notices_of_conditions(study)]))
    notify(*early)
    return early + run_study(study, store, options)


def _notices_of_conditions(study: Study) -> Iterator[str]:
    """Each once, however many conditions share the file or the policy that it is about."""
    names: dict[str, dict[str, None]] = {}
    for condition in study.conditions:
        for notice in (x for x in condition.setting.notices() if x not in study.moot_notices):
            names.setdefault(notice, {})[condition.name] = None
    for notice, (first, *others) in names.items():
        more = f" and {counted(len(others), 'other')}" if others else ""
        yield f'condition "{first}"{more}: {notice}'


def options_from(
    engine: str | None, workers: int | None, cluster: Any, progress: bool | None
) -> Options:
    return Options(engine, workers, cluster, sys.stderr.isatty() if progress is None else progress)


def _check_subclasses(model_class: type | None, agent_class: type | None) -> None:
    if model_class or agent_class:
        from socialbandits.model.agent import BanditAgent
        from socialbandits.model.model import SocialBanditModel

        for given, base in ((model_class, SocialBanditModel), (agent_class, BanditAgent)):
            require(
                given is None or (isinstance(given, type) and issubclass(given, base)),
                f"{given!r} should be a subclass of {base.__name__}",
            )
