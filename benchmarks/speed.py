"""Times the engine beside its baselines, and writes the measurements of docs/findings/speed.md.

python benchmarks/speed.py              # all but fitting, and the files
python benchmarks/speed.py engines      # only prints the parts named
"""

from timing import (  # isort: skip
    COMMAND,
    DECISIONS,
    command_line,
    fastest,
    first_and_second_time,
    on_one_core,
    ours,
    pace_of_extra_runs,
    process,
    shown,
)

import os
import re
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import attention
import baselines
import contacts
import features
import networkx as nx
import numpy as np
import pandas as pd
import policies
from manual import DOCS, hardware, publish, table
from numpy_baselines import batched, target_ucb

import socialbandits as sb
from socialbandits.networks import as_network
from socialbandits.results.report import style

FIGURE_3 = [
    {"kind": kind, "agents": 20}
    for kind in ("chain", "loop", "clique", "erdos-renyi", "barabasi-albert")
]
rows = []


def report(what, value, unit="×", ratio=None):
    rows.append([what, f"{shown(value)}{unit}", f"{shown(ratio)}×" if ratio else ""])
    print(*rows[-1], flush=True)


def our_mesa(adjacency, means, rounds):
    for run in range(len(means)):
        model = sb.SocialBanditModel(
            nx.Graph(adjacency[run]), sb.Bernoulli(means[run]), sb.TargetUCB()
        )
        for _ in range(rounds):
            model.step()


def engines():
    ways = {"ordinary Mesa": (baselines.ordinary_mesa, 1), "our Mesa model": (our_mesa, 1)}
    ways |= {
        "batched NumPy": (partial(batched, target_ucb), 60),
        "plain numba": (baselines.plain_numba, 100),
    }
    total = np.zeros(len(ways) + 1)
    for network in FIGURE_3:
        graphs = [as_network(network).graph(key).to_networkx() for key in range(100)]
        adjacency = np.array([nx.to_numpy_array(graph) for graph in graphs])
        means = np.random.default_rng(0).random((100, 10))
        jobs = [partial(way, adjacency[:runs], means[:runs], 1000) for way, runs in ways.values()]
        total += fastest(*jobs, ours(network, 2000)) / [*(runs for _, runs in ways.values()), 2000]
    *others, own = total / len(FIGURE_3) / DECISIONS * 1e9
    report("A decision: the compiled engine", own, " ns")
    for name, pace in zip(ways, others, strict=True):
        report(f"A decision: {name}", pace, " ns", pace / own)
    report("Our Mesa model over the ordinary one", others[1] / others[0])
    floor = fastest(partial(baselines.floor, 128, 10, 100_000))[0] / 128e5 * 1e9
    report("A decision: the floor", floor, " ns")


def extra_runs():
    means = np.random.default_rng(0).random((500, 10))
    plain = partial(baselines.plain_numba, policies.loops(500), means, 1000)
    with on_one_core():
        turns = [(pace_of_extra_runs(), fastest(plain)[0] / 500 / DECISIONS) for _ in range(5)]
    own, theirs = np.median(turns, axis=0) * (1, 1e9)
    report("A decision in extra runs from the command line, on a loop", own, " ns")
    report("Plain numba on that loop", theirs, " ns", theirs / own)


def starting():
    with on_one_core():
        first, second = np.median([first_and_second_time() for _ in range(3)], axis=0)
    report("The README's Python example, with an empty cache", first, " s")
    report("The same again", second, " s")


def assembly():
    script = (
        "import socialbandits as sb; from socialbandits.engine.hooks import compile_component;"
        "print(compile_component(sb.TargetUCB(), 10).passes[0].library.get_asm_str())"
    )
    with tempfile.TemporaryDirectory() as cache:
        code = subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"SOCIALBANDITS_CACHE": cache}
        )
    found = re.findall(rb"vsqrtpd\s+%[yz]mm|fsqrt\S*\s+v\d", code)
    assert found, "Target-UCB's score is no longer vectorised"


def cores():
    large = {"kind": "barabasi-albert", "agents": 100_000}
    for name, network, runs in (
        ("many small runs", FIGURE_3[4], 4000),
        ("one run of 100,000", large, 1),
    ):
        one, two = fastest(ours(network, runs), ours(network, runs, workers=2))
        report(f"Two cores' speed over one's: {name}", one / two)


def scaling():
    def hubs(agents):
        return {"kind": "barabasi-albert", "agents": agents}

    base, *tenfold = fastest(
        ours(hubs(20), 200), ours(hubs(20), 2000), ours(hubs(20), 200, 10_000), ours(hubs(200), 200)
    )
    for name, seconds in zip(("runs", "rounds", "agents"), tenfold, strict=True):
        report(f"Time for ten times the {name}", seconds / base)
    figure, (ax,) = style.panels(1)
    sizes = [20, 100, 1000, 10_000, 100_000, 1_000_000]
    for look, (kind, most) in enumerate((("barabasi-albert", 6), ("clique", 5)), 1):
        runs = [max(1, 20_000 // size) for size in sizes[:most]]
        jobs = [ours({"kind": kind, "agents": n}, r) for n, r in zip(sizes, runs, strict=False)]
        pace = fastest(*jobs, repeats=1) / np.multiply(sizes[:most], runs) * 1e6
        ax.plot(sizes[:most], pace, label=kind, **style.marker_style(look))
        report(
            f"A decision among {sizes[most - 1]:,} over one among 20: {kind}", pace[-1] / pace[0]
        )
    ax.set_ylim(bottom=0)
    style.log_axis(ax, "x")
    style.finish(
        ax, "Agents in a run", "Nanoseconds per decision, one core", "10 arms, 1,000 rounds"
    )
    style.legend(ax)
    style.save(figure, DOCS / "figures/scaling.png", ".png")


def whole_commands():
    seconds, memory = min(process(*COMMAND, "run", "topologies") for _ in range(2))
    report("`run topologies`, warm", seconds, " s")
    report("Its peak memory", memory, " MB")
    mesa = min(process(sys.executable, "-c", "import mesa")[0] for _ in range(3))
    for word in ("--help", "list"):
        report(
            f"`{word}` over `import mesa`", min(process(*COMMAND, word)[0] for _ in range(3)) / mesa
        )


def memory():
    for kind, agents in (("barabasi-albert", 1_000_000), ("clique", 100_000)):
        seconds, peak = command_line(f'network = {{ kind = "{kind}", agents = {agents} }}')
        report(f"Peak memory: {kind} of {agents:,}", peak, " MB")
        report("Its time, with the report", seconds, " s")
    loop = 'network = { kind = "loop", agents = 100 }'
    base = command_line(loop, 400)[1]
    report("Peak memory with ten times the rounds", command_line(loop, 400, 10_000)[1] / base)
    report("Peak memory with ten times the runs", command_line(loop, 4000)[1] / base)


def reading():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        ends = np.random.default_rng(0).integers(0, 1_000_000, (10_000_000, 2))
        pd.DataFrame(ends, columns=["source", "target"]).to_csv(path, index=False)
        theirs, own = fastest(partial(pd.read_csv, path), partial(sb.read_graph, path), repeats=2)
    report("Reading 10 million edges, over pandas' time", own / theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    ours(FIGURE_3[4], 2)()
    blocks = {
        "speed": (assembly, engines, extra_runs, starting, whole_commands),
        "size": (cores, scaling, memory, reading),
    }
    for block, parts in blocks.items():
        for part in parts:
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
        if len(sys.argv) == 1:
            header = ["What", "Measured"]
            if any(ratio for *_, ratio in rows):
                header.append("Over the engine's")
            publish(block, table(header, [row[: len(header)] for row in rows]))
        rows.clear()
    if len(sys.argv) == 1:
        publish("hardware", f"Measured on {hardware()}.")
        for script in (policies, features, attention, contacts):
            script.main()
