import gzip
import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.networks import as_network
from socialbandits.scenario.study import Condition, Size
from socialbandits.study.history import History
from socialbandits.world.modules import module_keys
from socialbandits.world.setting import Setting

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "socialbandits"]
# Importing matplotlib and drawing would take most of a small study's time.
NO_PAGE = """\
from socialbandits.results.analysis import Analysis
Analysis._write_page = lambda *_: None
"""
COMMAND_WITHOUT_PAGE = [sys.executable, "-c", f"{NO_PAGE}import socialbandits.cli as x; x.main()"]
TWO_ARMS = sb.Bernoulli([0.6, 0.4])
both_engines = pytest.mark.parametrize("engine", ["compiled", "mesa"])

SMALL = """\
rounds = 60
runs = 6
[bandit]
arms = 3
[[condition]]
name = "alone"
policy = "ucb"
[[condition]]
name = "loop"
policy = "target-ucb"
network = { kind = "loop", agents = 5 }
"""


def shared(name):
    """Other people's data lies beside the checkout and is never copied into it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent")
    return path


def net(kind, agents, **shape):
    return {"kind": kind, "agents": agents, **shape}


def arcs(*pairs):
    return {"kind": "edges", "edges": [list(pair) for pair in pairs], "directed": True}


def condition_of(network, bandit, policy, rounds=50, seed=0, **parts):
    shape = as_network(network, parts.pop("weight", None))
    rules = {key: parts.pop(key) for key in module_keys() if key in parts}
    setting = Setting(shape, bandit, policy, tuple(parts.pop("groups", ())), rules=rules, **parts)
    return Condition("test", setting, Size(rounds, 1, seed))


def played(network, bandit, policy, engine="compiled", rounds=50, seed=0, run=0, **parts):
    return History(condition_of(network, bandit, policy, rounds, seed, **parts), run, engine)


def whole(result):
    """The summary's rows for all agents, by condition."""
    return result.summary().query("group == 'all'").set_index("condition")


def contents(folder):
    """Every file below it, with its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def unpacked(data):
    """The bytes, followed by all that is zipped or gzipped in them."""
    if data.startswith(b"\x1f\x8b"):
        return data + gzip.decompress(data)
    if not data.startswith(b"PK"):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return data + b"".join(map(archive.read, archive.namelist()))


def contacts(rows, **options):
    """A network from rows of a time and two labels, with a window for each whole time."""
    frame = pd.DataFrame(list(rows), columns=["time", "source", "target"])
    return sb.Contacts(frame, **{"step": 1} | options)


def random_contacts(agents, windows, rows, seed=0):
    """Rows in no order, which have every agent, and the first window and the last."""
    rng = np.random.default_rng(seed)
    drawn = np.column_stack(
        [rng.integers(windows, size=rows), rng.integers(agents, size=(rows, 2))]
    )
    return [*drawn.tolist(), [0, 0, 1], [windows - 1, 0, 1], *([0, n, n] for n in range(agents))]
