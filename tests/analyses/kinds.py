"""A small case of every kind of analysis, and of a toy one that is plugged in."""

from pathlib import Path

import pandas as pd

import socialbandits as sb
from socialbandits import analyses
from socialbandits.analyses.fitting.game_building import EXAMPLE
from socialbandits.running.options import Options

TOYS = str(Path(__file__).with_name("plugged_in"))
SCENARIO = {
    "rounds": 30,
    "bandit": {"arms": 3},
    "sweep": {"policy.c": [1.75, 2]},
    "condition": [
        {"name": "<b>loop", "policy": "target-ucb", "network": {"kind": "loop", "agents": 4}}
    ],
}


def plug_in_toys():
    """As if their folders lay among the package's own."""
    if TOYS not in analyses.__path__:
        analyses.__path__.append(TOYS)


def plays(variant):
    rows = pd.read_csv(EXAMPLE).query(f"game == {1 + variant} and round <= 30")
    return rows.assign(game="<b>007")


def run(variant, **how):
    return sb.run(SCENARIO, runs=6, seed=variant, **how)


def influence(variant, **how):
    return sb.influence(SCENARIO, runs=6, seed=variant, **how)


def worlds(variant, **how):
    return sb.worlds(SCENARIO, starts=4, worlds=2, seed=variant, **how)


def fit(variant, **how):
    return sb.fit(plays(variant), "q-learner", fixed={"beta": 4}, prior=True, starts=1, **how)


def ties(variant, **how):
    return sb.ties(plays(variant), **how)


def coins(variant, out=None, overwrite=False, **how):
    plug_in_toys()
    from socialbandits.analyses.coins.analysis import Tossing

    return Tossing(variant, Options(**how)).run(out, overwrite)


KINDS = [run, influence, worlds, fit, ties, coins]
