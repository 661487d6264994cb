"""Commands that go from recorded choices to a model."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from socialbandits import options
from socialbandits.errors import InputError, require
from socialbandits.options.files import check_has_file, split_off_graph, takes_games

Files = Annotated[
    list[Path], Argument(metavar="FILE…", help="Recordings, or simulated-class for an example.")
]
GraphFile = Annotated[
    Path | None, Option("--graph", metavar="FILE", help="Who watches whom, by players' labels.")
]


@takes_games
def fit(
    files: Files,
    policy: Annotated[
        list[str], Option(metavar="NAME …", help="Built-in names, or my_file.py:Name.")
    ],
    out: options.Out = None,
    fix: Annotated[
        list[str] | None, Option(metavar="NAME=X", help="Hold a parameter, as in alpha=0.3.")
    ] = None,
    bounds: Annotated[
        list[str] | None, Option(metavar="NAME=LOW:HIGH", help="Bound one, as in beta=0.1:20.")
    ] = None,
    prior: Annotated[bool, Option("--prior", help="Shrink estimates towards the group.")] = False,
    recover: Annotated[bool, Option("--recover", help="Simulate, and fit again.")] = False,
    reward_scale: Annotated[
        float | None, Option(metavar="X", help="Multiply rewards by this.")
    ] = None,
    means: Annotated[
        str | None,
        Option(
            metavar="M M …", help="The arms' true means, in the file's units; by default estimated."
        ),
    ] = None,
    starts: Annotated[int | None, Option(metavar="N", help="Starts of each search.")] = None,
    seed: options.Seed = None,
    graph: GraphFile = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Fit policies to each person in a recording, and compare them."""
    from socialbandits.analyses.fitting.analysis import fit

    how: dict[str, Any] = _reading(reading, graph) | {"reward_scale": reward_scale}
    how |= {"means": means and options.numbers(means), "prior": prior, "recover": recover}
    how |= {"starts": starts, "seed": seed or 0}
    how["fixed"] = {name: value for name, (value,) in _numbers(fix, "--fix", "alpha=0.3").items()}
    how["bounds"] = _numbers(bounds, "--bounds", "beta=0.1:20")
    out = out or options.default_folder(f"{files[0].stem}-fit")
    print(fit(files, policy, out, overwrite=overwrite, workers=workers, progress=True, **how))
    print(f"The report is {out / 'report.html'}", file=sys.stderr)


@takes_games
def ties(
    files: Files,
    out: options.Out = None,
    fdr: Annotated[float, Option(metavar="X", help="The false discovery rate.")] = 0.05,
    graph: GraphFile = None,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find who follows whom in a recording."""
    from socialbandits.analyses.ties.analysis import ties

    how, out = _reading(reading, graph), out or options.default_folder(f"{files[0].stem}-ties")
    print(ties(files, out, fdr=fdr, overwrite=overwrite, workers=workers, progress=True, **how))
    print(f"The report is {out / 'report.html'}", file=sys.stderr)


def _reading(reading: dict[str, Any], graph: Path | None) -> dict[str, Any]:
    from socialbandits.networks.files import read_graph

    of_graph, rest = split_off_graph(reading)
    check_has_file(of_graph, graph, "--graph")
    return rest | {"graph": graph and read_graph(graph, **of_graph)}


def _numbers(given: list[str] | None, option: str, example: str) -> dict[str, tuple[Any, ...]]:
    """By name, as many numbers as the example has."""
    found = {}
    for text in (part for each in given or () for part in each.split(",")):
        name, _, values = text.rpartition("=")
        require(name.strip() not in found, f"{option} names {name} twice")
        try:
            pairs = zip(values.split(":"), example.split(":"), strict=True)
            found[name.strip()] = tuple(_number(value) for value, _ in pairs)
        except ValueError:
            raise InputError(f'{option} is "{text}"; write it as in {option} {example}') from None
    return found


def _number(text: str) -> float:
    """A parameter that counts something takes no 3.0."""
    return int(text) if text.strip().isdecimal() else float(text)
