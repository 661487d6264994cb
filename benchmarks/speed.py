"""Times the engine beside its baselines, and writes the table and plot of docs/speed.md.

python benchmarks/speed.py              # all parts, and the files
python benchmarks/speed.py engines      # only prints the parts named
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import platform
import re
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import baselines
import networkx as nx
import numpy as np
import pandas as pd
from manual import DOCS, publish

import socialbandits as sb
from socialbandits.networks import as_network
from socialbandits.plots import style

ARMS, COMMAND = sb.Bernoulli(arms=10), [sys.executable, "-m", "socialbandits"]
FIGURE_3 = [
    {"kind": kind, "agents": 20}
    for kind in ("chain", "loop", "clique", "erdos-renyi", "barabasi-albert")
]
# A fresh small parent, since a child's peak memory starts from its parent's.
MEASURE = (
    "import os, subprocess as s, sys, time; t = time.perf_counter();"
    "_, status, used = os.wait4(s.Popen(sys.argv[1:], stdout=-3, stderr=-3).pid, 0);"
    "assert not status; print(time.perf_counter() - t, used.ru_maxrss)"
)
rows, paces = [], {}


def report(what, value, unit="×", least=None, most=None):
    target = f"≥ {least}" if least else f"≤ {most}" if most else ""
    missed = (least and value < least) or (most and value > most)
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    rows.append(f"| {what} | {shown}{unit} | {target}{' (missed)' * bool(missed)} |")
    print(rows[-1], flush=True)


def fastest(*jobs, repeats=3):
    """Each job's best time. The jobs take turns, so that a busy moment hits them alike."""
    times = np.empty((repeats, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        started = time.perf_counter()
        jobs[index]()
        times[repeat, index] = time.perf_counter() - started
    return times.min(axis=0)


def ours(network, runs, rounds=1000, workers=1, **options):
    return partial(
        sb.simulate,
        network,
        ARMS,
        sb.TargetUCB(),
        rounds=rounds,
        runs=runs,
        workers=workers,
        **options,
    )


def process(*command):
    """Seconds and peak megabytes of a command, in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        said = subprocess.check_output(
            [sys.executable, "-c", MEASURE, *map(str, command)], cwd=folder
        )
    return float(said.split()[0]), int(said.split()[1]) / (1e6 if sys.platform == "darwin" else 1e3)


def command_line(condition, runs=1, rounds=1000):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.toml"
        path.write_text(
            f'[bandit]\narms = 10\n[[condition]]\nname = "a"\npolicy = "target-ucb"\n{condition}'
        )
        return process(*COMMAND, "run", path, "--runs", runs, "--rounds", rounds)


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
        "batched NumPy": (baselines.batched_numpy, 60),
        "plain numba": (baselines.plain_numba, 100),
    }
    total = np.zeros(len(ways) + 1)
    for table in FIGURE_3:
        graphs = [as_network(table).graph(key).to_networkx() for key in range(100)]
        adjacency = np.array([nx.to_numpy_array(graph) for graph in graphs])
        means = np.random.default_rng(0).random((100, 10))
        jobs = [partial(way, adjacency[:runs], means[:runs], 1000) for way, runs in ways.values()]
        total += fastest(*jobs, ours(table, 2000)) / [*(runs for _, runs in ways.values()), 2000]
    paces.update(zip([*ways, "compiled engine"], total / len(FIGURE_3) / 20_000 * 1e9, strict=True))
    paces["the floor"] = fastest(partial(baselines.floor, 128, 10, 100_000))[0] / 128e5 * 1e9
    for name, pace in paces.items():
        report(f"A decision: {name}", pace, " ns")
    for name, least in (("ordinary Mesa", 300), ("batched NumPy", 8), ("plain numba", 3)):
        report(
            f"The engine's speed over {name}", paces[name] / paces["compiled engine"], least=least
        )
    report(
        "Our Mesa model's time over the ordinary one's",
        paces["our Mesa model"] / paces["ordinary Mesa"],
        most=1,
    )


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
    report("Vector square roots in Target-UCB's assembly", len(found), "", least=1)


def cores():
    large = {"kind": "barabasi-albert", "agents": 100_000}
    for name, network, runs in (
        ("many small runs", FIGURE_3[4], 4000),
        ("one run of 100,000", large, 1),
    ):
        one, two = fastest(ours(network, runs), ours(network, runs, workers=2))
        report(f"Two cores' speed over one's: {name}", one / two, least=1.7)


def scaling():
    def hubs(agents):
        return {"kind": "barabasi-albert", "agents": agents}

    base, *tenfold = fastest(
        ours(hubs(20), 200), ours(hubs(20), 2000), ours(hubs(20), 200, 10_000), ours(hubs(200), 200)
    )
    for name, seconds in zip(("runs", "rounds", "agents"), tenfold, strict=True):
        report(f"Time for ten times the {name}", seconds / base, most=12)
    figure, (ax,) = style.panels(1)
    sizes = [20, 100, 1000, 10_000, 100_000, 1_000_000]
    for look, (kind, most) in enumerate((("barabasi-albert", 6), ("clique", 5)), 1):
        runs = [max(1, 20_000 // size) for size in sizes[:most]]
        jobs = [ours({"kind": kind, "agents": n}, r) for n, r in zip(sizes, runs, strict=False)]
        pace = fastest(*jobs, repeats=1) / np.multiply(sizes[:most], runs) * 1e6
        ax.plot(sizes[:most], pace, label=kind, **style.marker_style(look))
        report(
            f"A decision among {sizes[most - 1]:,} over one among 20: {kind}",
            pace[-1] / pace[0],
            most=6,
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
    if paces:
        plain = paces["plain numba"] * 1e-9 * 2000 * 1000 * 121
        report("That, over the plain loop's time for its decisions", seconds / plain, most=0.5)
    report("Its peak memory", memory, " MB", most=600)
    mesa = min(process(sys.executable, "-c", "import mesa")[0] for _ in range(3))
    for word in ("--help", "list"):
        report(
            f"`{word}` over `import mesa`",
            min(process(*COMMAND, word)[0] for _ in range(3)) / mesa,
            most=0.33,
        )


def memory():
    for kind, agents in (("barabasi-albert", 1_000_000), ("clique", 100_000)):
        seconds, peak = command_line(f'network = {{ kind = "{kind}", agents = {agents} }}')
        report(
            f"Peak memory: {kind} of {agents:,} ({seconds:.0f} s with the report)",
            peak,
            " MB",
            most=2000,
        )
    loop = 'network = { kind = "loop", agents = 100 }'
    base = command_line(loop, 400)[1]
    report("Peak memory with ten times the rounds", command_line(loop, 400, 10_000)[1] / base)
    report("Peak memory with ten times the runs", command_line(loop, 4000)[1] / base)


def rewiring():
    network = {"kind": "random-out", "agents": 60}
    fixed, both = fastest(ours(network, 400), ours(network, 400, rewiring=sb.Rewiring("agreement")))
    report(
        "Rewiring's time over a fixed graph's (mean of a rule and its null)",
        both / 2 / fixed,
        most=2,
    )
    peak = command_line(
        'network = { kind = "random-out", agents = 10000 }\nrewiring = "agreement"'
    )[1]
    report("Peak memory: 10,000 rewiring agents", peak, " MB", most=1000)


def reading():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        ends = np.random.default_rng(0).integers(0, 1_000_000, (10_000_000, 2))
        pd.DataFrame(ends, columns=["source", "target"]).to_csv(path, index=False)
        theirs, own = fastest(partial(pd.read_csv, path), partial(sb.read_graph, path), repeats=2)
    report("Reading 10 million edges, over pandas' time", own / theirs, most=3)


def hardware():
    cpu = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", cpu)
    vectors = "AVX-512" if "avx512f" in cpu else "AVX2" if "avx2" in cpu else platform.machine()
    libraries = ", ".join(f"{each} {version(each)}" for each in ("numba", "numpy", "mesa"))
    chip = f"{name[1] if name else platform.processor()} ({vectors}), {os.cpu_count()} cores"
    return f"{chip}; Python {platform.python_version()}, {libraries}"


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    ours(FIGURE_3[4], 2, rewiring=sb.Rewiring(one_way=True))()
    for part in (engines, assembly, cores, scaling, whole_commands, memory, rewiring, reading):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
    if len(sys.argv) == 1:
        head = [f"Measured on {hardware()}.", "", "| What | Measured | Target |", "|---|---|---|"]
        publish("speed", "\n".join([*head, *rows]))
