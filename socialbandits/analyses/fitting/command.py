"""The command `fit`."""

from pathlib import Path
from typing import Any

from socialbandits.errors import InputError, require
from socialbandits.options import Running, Text, Whole, means_from
from socialbandits.options.files import (
    GraphFlags,
    PlayersFlags,
    TextFlags,
    reading,
    reading_of,
)


def fit(
    file: Path,
    /,
    *more_files: Path,
    policy: list[str],
    fix: list[str] | None = None,
    bounds: list[str] | None = None,
    prior: bool = False,
    recover: bool = False,
    reward_scale: float | None = None,
    means: Text | None = None,
    starts: Whole | None = None,
    seed: Whole = 0,
    graph: Path | None = None,
    how: Running | None = None,
    of_recording: PlayersFlags | None = None,
    of_text: TextFlags | None = None,
    of_graph: GraphFlags | None = None,
) -> None:
    """Fit policies to each person in a recording, and compare them.

    Args:
        file: A recording, or simulated-class for an example.
        more_files: Further recordings.
        policy: Built-in names, or my_file.py:Name.
        fix: Hold a parameter, as in alpha=0.3.
        bounds: Bound a parameter, as in beta=0.1:20.
        prior: Shrink estimates towards the group.
        recover: Simulate from the fit, and fit again.
        reward_scale: Multiply rewards by this.
        means: The arms' true means, in the file's units; by default they are estimated.
        starts: The starts of each search.
        seed: Decides the starts and the simulations.
        graph: A graph file of who watches whom, by the players' labels.
    """
    from socialbandits.analyses.fitting.analysis import fit

    how, given = how or Running(), recording_options(of_recording, of_text, graph, of_graph)
    given |= {"reward_scale": reward_scale, "means": means and means_from(means)}
    given |= {"prior": prior, "recover": recover, "starts": starts, "seed": seed}
    given["fixed"] = {name: value for name, (value,) in _numbers(fix, "--fix", "alpha=0.3").items()}
    given["bounds"] = _numbers(bounds, "--bounds", "beta=0.1:20")
    with how.into(f"{file.stem}-fit"):
        print(fit([file, *more_files], policy, progress=True, **vars(how), **given))


def recording_options(
    of_recording: object, of_text: object, graph: Path | None, of_graph: object
) -> dict[str, Any]:
    """Return the options of `read_recording` that were given, with any graph file read."""
    from socialbandits.networks.files import read_graph

    how = reading_of(graph, "--graph", of_graph)
    return reading(of_recording, of_text) | {"graph": graph and read_graph(graph, **how)}


def _numbers(given: list[str] | None, option: str, example: str) -> dict[str, tuple[Any, ...]]:
    """Return the numbers of each NAME=… by name, as many as the example has."""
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
    """Return text as an int if it is one, since a parameter that counts takes no 3.0."""
    return int(text) if text.strip().isdecimal() else float(text)
