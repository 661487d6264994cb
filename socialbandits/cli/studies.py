"""Commands for scenarios and their results."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits import options
from socialbandits.errors import InputError, require
from socialbandits.options.files import check_has_file, takes_a_graph
from socialbandits.options.stopping import resumable


@takes_a_graph
def run(
    scenario: Annotated[str, Argument(help="A bundled name or a TOML file.")],
    out: options.Out = None,
    runs: options.Runs = None,
    rounds: options.Rounds = None,
    seed: options.Seed = None,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="A graph file to replace the networks.")
    ] = None,
    human_data: options.HumanData = None,
    engine: options.Engine = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    overwrite: options.Overwrite = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate work, memory and time.")
    ] = False,
    trust_code: options.TrustCode = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Run a scenario into results/NAME, going on from any saved work."""
    from socialbandits.scenario.parse import read_study
    from socialbandits.study.analysis import estimate_for, run_checked
    from socialbandits.study.simulation.play import Options

    how = Options(engine, workers, cluster, progress=True)
    check_has_file(reading, graph, "--graph")
    network = graph and {"kind": "file", "path": str(graph.resolve()), **reading}
    size = {"runs": runs, "rounds": rounds, "seed": seed}
    study = read_study(
        scenario, trust_code=trust_code, network=network, human_data=human_data, **size
    )
    out = out or options.default_folder(study.name)
    if dry_run:
        for name, value in estimate_for(study, out, how).items():
            print(f"{name:<15} {value}")
        return
    with resumable():
        print(run_checked(study, out, overwrite, how))
    print(f"Brackets hold 95% intervals. The report is {out / 'report.html'}", file=sys.stderr)


def list_() -> None:
    """Show the bundled scenarios and policies."""
    from socialbandits.policies import Policy
    from socialbandits.scenario.bundled import bundled, title_of

    print("Scenarios")
    for name, path in bundled().items():
        print(f"  {name:<20}{title_of(path)}")
    print(f"\n{'Policies':<22}{'Sees':<18}Rule")
    for kind, policy in sorted(Policy.kinds().items()):
        summary = (policy.__doc__ or "").partition("\n")[0]
        print(f"  {kind:<20}{', '.join(policy.sees()) or 'nothing':<18}{summary}")


def new(
    file: Annotated[Path, Argument(help="The file to create.")],
    like: Annotated[
        str | None, Option(metavar="SCENARIO", help="Start from a copy of a bundled scenario.")
    ] = None,
) -> None:
    """Write a commented scenario to edit."""
    from socialbandits.scenario.bundled import start_scenario

    start_scenario(file, like)
    print(f"Edit {file}, then: socialbandits run {file}", file=sys.stderr)


def history(
    folder: Annotated[Path, Argument(help="A result folder.")],
    condition: Annotated[str | None, Option(metavar="NAME", help="Or its point, from 0.")] = None,
    run: Annotated[str, Option(metavar="N", help="From 0, or worst, median or best.")] = "worst",
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Plays as .csv, or the final network as .graphml or .gexf."),
    ] = None,
    engine: options.Engine = None,
    overwrite: options.Overwrite = False,
    dynamic: Annotated[
        bool, Option("--dynamic", help="Write the network over time into a .gexf.")
    ] = False,
    trust_code: options.TrustCode = False,
) -> None:
    """Play one run of a result again, with every action and reward."""
    from socialbandits.results.files import csv_text
    from socialbandits.study.result import load

    require(out or not dynamic, "--dynamic needs a file; add --out network.gexf")
    which = int(run) if run.isdecimal() else run
    played = load(folder).history(condition, which, engine=engine, trust_code=trust_code)
    if out:
        played.export(out, overwrite=overwrite, dynamic=dynamic)
    else:
        print(csv_text(played.to_frame()), end="")
    print(f"Run {played.run}: mean regret {played.regret.mean():.6g}", file=sys.stderr)


def check(
    policy: Annotated[str, Argument(help="A policy's name, or my_file.py:MyPolicy.")],
    arms: Annotated[int, Option(metavar="N", help="The number of arms to try it on.")] = 4,
) -> None:
    """Check that both engines agree on a policy. This runs its file."""
    from socialbandits.scenario.building import build
    from socialbandits.study.policy_check import check_policy

    found = check_policy(build("policy", policy), arms=arms)
    if not found:
        raise InputError(found.message)
    print(found)
