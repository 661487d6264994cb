"""`simulate` and `run`: a study from Python objects, or from a scenario."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from socialbandits.errors import located, require
from socialbandits.networks import Network, as_network
from socialbandits.networks.given import is_dict_of_networks
from socialbandits.policies import Policy
from socialbandits.running.options import Options
from socialbandits.scenario.building import Saving, table_of
from socialbandits.scenario.parse import read_study
from socialbandits.scenario.study import Condition, Size, Study, checked_as_new, new_study
from socialbandits.scenario.user_measures import load_measures, saved_measures
from socialbandits.study.analysis import StudyAnalysis
from socialbandits.study.result import Result
from socialbandits.world.bandit import Bandit
from socialbandits.world.draws import Draw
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
    activity: float | Draw | None = None,
    turnover: float | None = None,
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
        activity: The chance that an agent plays in a round, or a `Draw` of it; by default 1.
        turnover: The chance that an agent is replaced by a newcomer before a round; by default 0.

    Returns:
        The study's tables and figures, in memory.

    Examples:
        >>> import networkx as nx, socialbandits as sb
        >>> arms = sb.Bernoulli([0.6, 0.4])
        >>> result = sb.simulate(nx.cycle_graph(20), arms, sb.TargetUCB(), runs=10)
        >>> result.summary()["agents"].tolist()
        [20]
    """
    parts: dict[str, Any] = {
        "groups": groups,
        "rewiring": rewiring,
        "traits": traits,
        "observation": observation,
    }
    parts["rules"] = {"activity": activity, "turnover": turnover}
    size, classes = Size(rounds, runs, seed), (model_class, agent_class)
    study = study_of(network, bandit, policy, size, weight, parts, measures, *classes)
    return StudyAnalysis(study, Options(engine, workers, cluster, progress)).run()


def study_of(
    network: Any,
    bandit: Bandit,
    policy: Any,
    size: Size,
    weight: str | bool | None,
    parts: dict[str, Any],
    measures: Any = (),
    model_class: type | None = None,
    agent_class: type | None = None,
) -> Study:
    """Return the study that `simulate`'s arguments describe. `parts` are those of a `Setting`."""
    _check_subclasses(model_class, agent_class)
    functions, parts = load_measures(measures), parts | {"groups": as_groups(parts["groups"])}
    how: Any = {"model_class": model_class, "agent_class": agent_class, "measures": functions}
    conditions = [
        Condition(name, Setting(shape, bandit, each, **parts), size, **how)
        for name, shape, each in _combinations(network, weight, policy)
    ]
    title = ", ".join(
        map(str, network if is_dict_of_networks(network) else (x.name for x in conditions))
    )

    def table(saving: Saving) -> dict[str, Any]:
        kept = [saving.only] if saving.only else conditions
        tables = [{"name": each.name} | table_of(each.setting, saving) for each in kept]
        if subclass := model_class or agent_class:
            tables = [each | {"policy": f"python:{subclass.__name__}"} for each in tables]
        own = {"measures": saved_measures(dict(functions))} if functions else {}
        return {"title": title, **size.to_table(), **own, "condition": tables}

    return checked_as_new(new_study("study", title, conditions, table))


def _combinations(network: Any, weight: Any, policy: Any) -> Iterator[tuple[str, Network, Any]]:
    """Yield each network with each policy, under the names that the dicts give them."""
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

    Returns:
        The study's tables and figures.

    Examples:
        >>> import socialbandits as sb
        >>> result = sb.run("topologies", runs=4, rounds=50)
        >>> "loop" in result.summary()["condition"].tolist()
        True
    """
    study = read_study(scenario, runs=runs, rounds=rounds, seed=seed, trust_code=trust_code)
    return StudyAnalysis(study, Options(engine, workers, cluster, progress)).run(out, overwrite)


def _check_subclasses(model_class: type | None, agent_class: type | None) -> None:
    """Raise `InputError` unless each class that is given extends ours."""
    if model_class or agent_class:
        from socialbandits.model.agent import BanditAgent
        from socialbandits.model.model import SocialBanditModel

        for given, base in ((model_class, SocialBanditModel), (agent_class, BanditAgent)):
            require(
                given is None or (isinstance(given, type) and issubclass(given, base)),
                f"{given!r} should be a subclass of {base.__name__}",
            )
