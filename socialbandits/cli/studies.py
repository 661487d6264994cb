"""Commands for scenarios and their results."""

import sys
from pathlib import Path

from socialbandits.errors import InputError, require
from socialbandits.options import Playing, Text, Whole
from socialbandits.options.files import (
    ContactFlags,
    GraphFlags,
    TextFlags,
    network_of,
    reading_of,
)


def run(
    scenario: str,
    /,
    *,
    runs: Whole | None = None,
    graph: Path | None = None,
    human_data: Path | None = None,
    dry_run: bool = False,
    how: Playing | None = None,
    of_graph: GraphFlags | None = None,
    of_contacts: ContactFlags | None = None,
    of_text: TextFlags | None = None,
) -> None:
    """Run a scenario into results/NAME, going on from any saved work.

    Args:
        scenario: A bundled name or a TOML file.
        runs: The number of runs.
        graph: A file of edges or contacts to replace the networks.
        human_data: A local copy of the paper's recordings of people.
        dry_run: Only estimate work, memory and time.
    """
    from socialbandits.results.chunks import ChunkFolder
    from socialbandits.running.options import Options
    from socialbandits.scenario.parse import read_study
    from socialbandits.study.analysis import StudyAnalysis
    from socialbandits.study.simulation.dry_run import estimate

    how = how or Playing()
    options = Options(how.engine, how.workers, how.cluster, progress=True)
    given = reading_of(graph, "--graph", of_graph, of_contacts, of_text)
    network = graph and network_of(graph.resolve(), given)
    size = {"runs": runs, "rounds": how.rounds, "seed": how.seed}
    study = read_study(
        scenario, trust_code=how.trust_code, network=network, human_data=human_data, **size
    )
    if dry_run:
        for name, value in estimate(study, ChunkFolder(how.folder(study.name)), options).items():
            print(f"{name:<15} {value}")
        return
    with how.into(study.name) as out:
        print(StudyAnalysis(study, options).run(out, how.overwrite))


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


def new(file: Path, /, *, like: str | None = None) -> None:
    """Write a commented scenario to edit.

    Args:
        file: The file to create.
        like: Start from a copy of this bundled scenario.
    """
    from socialbandits.scenario.bundled import start_scenario

    start_scenario(file, like)
    print(f"Edit {file}, then: socialbandits run {file}", file=sys.stderr)


def history(
    folder: Path,
    /,
    *,
    condition: Text | None = None,
    run: str = "worst",
    out: Path | None = None,
    dynamic: bool = False,
    overwrite: bool = False,
    engine: str | None = None,
    trust_code: bool = False,
) -> None:
    """Play one run of a result again, with every action and reward.

    Args:
        folder: A result folder of run.
        condition: Its name, or its point from 0.
        run: Its number from 0, or worst, median or best.
        out: A file for the plays (.csv), or for the final network (.graphml or .gexf).
        dynamic: Write the network over time into a .gexf.
        overwrite: Replace that file.
        engine: compiled or mesa. Both give the same history.
        trust_code: Run the folder's Python files, though they are new to you.
    """
    from socialbandits.analyses.loading import load
    from socialbandits.results.files import csv_text

    require(out or not dynamic, "--dynamic needs a file; add --out network.gexf")
    which = int(run) if run.isdecimal() else run
    result = load(folder)
    require(hasattr(result, "history"), f"{folder} was not made by run, so it has no runs to play")
    played = result.history(condition, which, engine=engine, trust_code=trust_code)
    if out:
        played.export(out, overwrite=overwrite, dynamic=dynamic)
    else:
        print(csv_text(played.to_frame()), end="")
    print(f"Run {played.run}: mean regret {played.regret.mean():.6g}", file=sys.stderr)


def check(policy: str, /, *, arms: Whole = 4) -> None:
    """Check that both engines agree on a policy. This runs its file.

    Args:
        policy: A policy's name, or my_file.py:MyPolicy.
        arms: The number of arms to try it on.
    """
    from socialbandits.scenario.building import build
    from socialbandits.study.policy_check import check_policy

    found = check_policy(build("policy", policy), arms=arms)
    if not found:
        raise InputError(found.message)
    print(found)
