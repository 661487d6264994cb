"""What contacts cost in time and memory, for docs/findings/speed.md."""

from timing import command_line, fastest, on_one_core, ours  # isort: skip

import tempfile
import warnings
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from manual import publish, table
from pyarrow import Table, csv

import socialbandits as sb
from socialbandits.scenario.study import Condition, Size
from socialbandits.study.simulation.chunk import play_chunk
from socialbandits.world.setting import Setting

ROUNDS, MANY = 1000, 10_000_000


def frame(agents, windows, per_window):
    rng, rows = np.random.default_rng(0), windows * per_window
    one = rng.integers(agents, size=rows)
    other = (one + rng.integers(1, agents, size=rows)) % agents
    return pd.DataFrame({"time": np.arange(rows) // per_window, "source": one, "target": other})


def play(agents, windows, per_window, runs=20):
    """Some runs with their measures, and without the null model that a study would add."""
    network = sb.Contacts(frame(agents, windows, per_window), step=1)
    setting = Setting(network, sb.Bernoulli(arms=10), sb.TargetUCB())
    condition = Condition("contacts", setting, Size(ROUNDS, runs))
    return partial(play_chunk, condition, range(runs), "compiled")


def rounds():
    base, longer, busier, larger = fastest(
        play(1000, ROUNDS, 1000),
        play(1000, 10 * ROUNDS, 1000),
        play(1000, ROUNDS, 10_000),
        play(10_000, ROUNDS, 10_000),
    )
    yield "A round of 1,000 agents and 1,000 contacts", f"{base / 20 / ROUNDS * 1e6:.0f} µs"
    yield "The same round, in a file ten times as long", f"{longer / base:.2f}×"
    yield "With ten times the contacts in a window", f"{busier / base:.1f}×"
    yield "With ten times the contacts and the agents", f"{larger / base:.1f}×"
    rows = [(t, *edge) for t in (0, 1) for edge in nx.cycle_graph(20).edges]
    loop = sb.Contacts(pd.DataFrame(rows, columns=["time", "a", "b"]), repeat=True, shuffle=True)
    listed, fixed = fastest(ours(loop, 1000), ours(nx.cycle_graph(20), 1000))
    yield "A loop of 20 as contacts, over the fixed loop", f"{listed / fixed:.2f}×"


def files():
    """Each is made only when it is needed, and has 10,000 agents and 1,000 windows."""
    plain = frame(10_000, ROUNDS, MANY // ROUNDS)
    yield "whole numbers", plain, 1
    names = np.array([f"p{number}" for number in range(10_000)])
    named = {end: pd.Categorical.from_codes(plain[end], names) for end in ("source", "target")}
    dates = np.datetime64("2024-03-04T00:00:00") + np.arange(MANY) * 300 // (MANY // ROUNDS)
    dated = plain.assign(time=dates, **named).sample(frac=1, random_state=0)
    yield "dates and names, out of order", dated, '"5min"'
    roles = pd.Categorical.from_codes(plain["source"] % 2, ["MED", "NUR"])
    yield "two more columns, which the folder leaves out", plain.assign(one=roles, two=roles), 1


def ten_million():
    for name, rows, step in files():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "contacts.csv")
            with path.open("wb") as file:
                file.write(f"{','.join(rows)}\n".encode())
                plainly = csv.WriteOptions(include_header=False, quoting_style="none")
                csv.write_csv(Table.from_pandas(rows, preserve_index=False), file, plainly)
            network = f"network = {{ kind = \"contacts\", path = '{path}', step = {step} }}"
            seconds, peak = command_line(network, runs=2)
        yield f"`run` on ten million rows: {name}", f"{peak:,.0f} MB, {seconds:.0f} s"


def main():
    with on_one_core():
        rows = list(rounds())
    rows += ten_million()
    print(*rows, sep="\n")
    publish("contacts", table(["What", "Measured"], rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    main()
