import os
import subprocess
import sys

from tests.helpers import write

SCRIPT = """\
import sys
from numba.core import event
import socialbandits as sb

def study(c, arms):
    network = {"kind": "barabasi-albert", "agents": 9}
    sb.simulate(network, sb.Bernoulli(arms=arms), sb.TargetUCB(c), rounds=20, runs=2)

def entries():
    return {name for name in sys.modules if name.startswith("socialbandits_compiled_")}

with event.install_recorder("numba:compile") as seen:
    study(2, 4)
    first = entries()
    if sys.argv[1:]:
        study(3.5, 7)
print(len(seen.buffer), len(first), len(entries() - first))
"""


def output_of(*command, **environment):
    done = subprocess.run(
        [sys.executable, *command], env=os.environ | environment, capture_output=True, check=True
    )
    return done.stdout.decode().strip()


def test_a_second_process_and_a_new_parameter_value_compile_nothing(here):
    script = write("script.py", SCRIPT)
    output_of(script)  # warms the first value alone
    # New entries are counted too, since an earlier test may have left their code in the cache.
    compiled, entries, new_entries = map(int, output_of(script, "and another value").split())
    assert entries > 0
    assert (compiled, new_entries) == (0, 0)


PLAIN = """\
import socialbandits as sb
from socialbandits.jit import compiler

sb.simulate({"kind": "loop", "agents": 20}, sb.Bernoulli(arms=3), sb.TargetUCB(), runs=2)
print(*(function.__name__ for function, *_ in compiler._by_types))
"""


def test_a_plain_study_compiles_the_plain_round_alone_and_says_so_once(here):
    command = [sys.executable, "-W", "ignore", write("script.py", PLAIN)]
    empty = os.environ | {"SOCIALBANDITS_CACHE": "cache"}
    first, second = (
        subprocess.run(command, env=empty, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stdout == "play\n"
    assert (first.stderr.count("Compiling"), second.stderr) == (1, "")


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
