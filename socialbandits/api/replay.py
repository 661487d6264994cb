"""People as targets: recorded players, beside Target-UCB."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from socialbandits.api.running import run
from socialbandits.errors import located
from socialbandits.readers.recordings import read_recording

PEOPLE, AGENTS = "the people together", "a Target-UCB clique"
_LEARNERS_COLUMNS = {
    "regret": "Target-UCB",
    "ci_low": "Target-UCB_low",
    "ci_high": "Target-UCB_high",
}


class _Pair(NamedTuple):
    """A row of the table. People and learners are each a condition's name and a group in it."""

    game: str
    player: str
    rounds: int
    people: tuple[str, str]
    learners: tuple[str, str]


def watching(name: str, target: Any, c: float) -> dict[str, Any]:
    """A condition in which one Target-UCB learner watches one target."""
    return {
        "name": name,
        "policy": {"kind": "target-ucb", "c": c},
        "network": {"kind": "edges", "edges": [["learner", "target"]], "directed": True},
        "group": [{"name": "target", "nodes": ["target"], "policy": target}],
    }


def replay(
    file: Path,
    means: Sequence[float],
    c: float,
    rounds: int | None,
    reading: dict[str, Any],
    **how: Any,
) -> pd.DataFrame:
    """Each person beside a learner who watches them, and each game's group beside a clique.

    `reading` holds options of `read_recording`, and `how` further arguments of `run`.
    """
    games: dict[str, list[tuple[dict, int]]] = {}
    conditions, pairs = [], []
    for position, player in enumerate(read_recording(file, **reading).players, 1):
        with located(file):
            player.for_arms(len(means)).check_fit(len(means), rounds)
        script = {"kind": "replay", "path": str(file), "player": position, **reading}
        name, length = f"{position}: {player.name}", rounds or len(player.choices)
        games.setdefault(player.game, []).append((script, length))
        conditions.append(watching(name, script, c) | {"rounds": length})
        pairs.append(_Pair(player.game, name, length, (name, "target"), (name, "rest")))
    for game, members in games.items():
        if len(members) > 1:
            people, agents = _as_a_group(game, members, c)
            conditions += [people, agents]
            sides = (people["name"], "all"), (agents["name"], "all")
            pairs.append(_Pair(game, "all, as a group", people["rounds"], *sides))
    scenario = {
        "title": f"Target-UCB beside the play in {file.name}",
        "bandit": {"means": list(means)},
        "figure": {"panels": True},
        "condition": conditions,
    }
    return _table(run(scenario, **how).summary(), pairs)


def _as_a_group(game: str, members: list[tuple[dict, int]], c: float) -> tuple[dict, dict]:
    """For as many rounds as all of them played."""
    scripts, lengths = zip(*members, strict=True)
    clique = {"network": {"kind": "clique", "agents": len(members)}, "rounds": min(lengths)}
    seats = [{"name": f"player {n + 1}", "nodes": [n], "policy": s} for n, s in enumerate(scripts)]
    where = f" in {game}" if game else ""
    people = {"name": PEOPLE + where, "policy": scripts[0], "group": seats}
    policy = {"kind": "target-ucb", "c": c}
    agents = {"name": AGENTS + where, "policy": policy, "baseline": people["name"]}
    return people | clique, agents | clique


def _table(summary: pd.DataFrame, pairs: list[_Pair]) -> pd.DataFrame:
    rows = summary.set_index(["condition", "group"])
    table = pd.DataFrame(
        {"game": pair.game, "player": pair.player, "rounds": pair.rounds}
        | {"regret": rows.loc[pair.people, "regret"]}
        | dict(rows.loc[pair.learners, list(_LEARNERS_COLUMNS)].rename(_LEARNERS_COLUMNS))
        for pair in pairs
    )
    return table.drop(columns=[name for name in ("game", "rounds") if table[name].nunique() == 1])
