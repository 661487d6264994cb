import os
import subprocess
import sys

from tests.helpers import write

SCRIPT = """\
from numba.core import event
import socialbandits as sb

with event.install_recorder("numba:compile") as seen:
    for c in (2, 3.5):
        network = {"kind": "barabasi-albert", "agents": 9}
        sb.simulate(network, sb.Bernoulli(arms=int(2 * c)), sb.TargetUCB(c), rounds=20, runs=2)
print(len(seen.buffer))
"""


def output_of(script, **environment):
    done = subprocess.run(
        [sys.executable, script], env=os.environ | environment, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def test_a_second_process_compiles_nothing(here):
    script = write("script.py", SCRIPT)
    output_of(script)
    assert output_of(script) == "0"


def test_an_unwritable_cache_is_done_without(here):
    script = write(
        "script.py",
        "from socialbandits.networks import as_network\n"
        "print(as_network({'kind': 'random-out', 'agents': 5}).sample.edges)",
    )
    assert output_of(script, SOCIALBANDITS_CACHE=str(here / "script.py" / "cache")) == "15"


def test_help_and_list_import_nothing_heavy(here):
    script = write(
        "script.py",
        "import atexit, sys\nfrom socialbandits.cli import main\n"
        "atexit.register(lambda: print({'numpy', 'numba', 'pandas', 'mesa'} & set(sys.modules)))\n"
        "main(['list'])",
    )
    assert output_of(script).endswith("set()")
