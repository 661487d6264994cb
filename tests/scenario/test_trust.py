"""A result folder's code runs only if this user has run it before, or allows it."""

import io
import json
import os
import secrets
import shutil
from pathlib import Path

import numpy as np
import pytest

import socialbandits as sb
from socialbandits.core.atomic_files import write_sealed
from socialbandits.results.manifest import digest_of
from socialbandits.scenario import trust
from tests.helpers import SMALL, write

pytestmark = pytest.mark.usefixtures("without_figures")

CODE = "import socialbandits as sb\nclass Mine(sb.UCB):\n    pass\n"
STUDY = SMALL.replace('"target-ucb"', '"mine.py:Mine"').replace("runs = 6", "runs = 2")
HISTORY = ("history", "out", "--condition", "loop")


def telling():
    """Return code that nobody has run, and that leaves a mark if it is."""
    return f"{CODE}open('ran', 'w').close()  # {secrets.token_hex()}\n"


@pytest.fixture
def archived(here, monkeypatch):
    """The code in a folder that this user has made."""
    monkeypatch.setattr(trust, "cache_folder", lambda: here)
    write("mine.py", CODE)
    sb.run(write("study.toml", STUDY), "out")
    return next(here.glob("out/inputs/*/mine.py"))


def name_in_scenario(archived, path):
    """Have the folder's scenario name another file, and its manifest agree."""
    old = archived.relative_to(archived.parents[2]).as_posix()
    text = Path("out/scenario.toml").read_text().replace(old, path)
    manifest = json.loads(Path("out/manifest.json").read_text())
    manifest["sha256"]["scenario.toml"] = digest_of(text.encode())
    write("out/scenario.toml", text), write("out/manifest.json", json.dumps(manifest))


def test_code_that_the_user_has_run_needs_no_flag_and_another_user_is_asked_once(cli, archived):
    assert cli(*HISTORY).code == 0
    shutil.rmtree("trusted")
    assert len(sb.load("out").summary()) == 2
    with pytest.raises(sb.InputError, match=r"mine\.py is Python .* trust_code=True"):
        sb.load("out").history("loop")
    assert cli(*HISTORY).code == 1
    assert cli(*HISTORY, "--trust-code").code == 0
    assert cli(*HISTORY).code == 0


@pytest.mark.parametrize(
    "command",
    [
        HISTORY,
        ("run", "out/scenario.toml", "--out", "new"),
        ("run", "out/scenario.toml", "--dry-run"),
        ("influence", "out/scenario.toml", "--runs", 2),
        ("worlds", "out/scenario.toml", "--starts", 2),
        ("dashboard", "out/scenario.toml"),
    ],
)
def test_every_command_refuses_changed_code_unless_it_is_allowed(cli, archived, command):
    if command[0] == "dashboard":
        pytest.importorskip("solara")
        pytest.importorskip("socialbandits.dashboard.choices").offered.cache_clear()
    write(archived, telling() + "raise ValueError('far enough')")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", dict(os.environ))  # the dashboard sets some
        said = cli(*command).err
        assert (str(archived) in said, "--trust-code" in said) == (True, True)
        assert not Path("ran").exists()
        assert "far enough" in cli(*command, "--trust-code").err


@pytest.mark.parametrize("function", [sb.run, sb.worlds])
def test_python_is_guarded_too(archived, function):
    write(archived, telling() + "raise ValueError('far enough')")
    with pytest.raises(sb.InputError, match="trust_code=True"):
        function("out/scenario.toml")
    with pytest.raises(sb.InputError, match="far enough"):
        function("out/scenario.toml", trust_code=True)


@pytest.mark.parametrize("path", ["beside.py", "../outside.py"])
def test_a_rewritten_manifest_vouches_for_nothing(cli, archived, path):
    write(Path("out", path), telling())
    name_in_scenario(archived, path)
    shutil.copy("out/scenario.toml", "out/population.toml")
    for command in (HISTORY, ("run", "out/scenario.toml"), ("run", "out/population.toml")):
        assert "--trust-code" in cli(*command).err
    assert not Path("ran").exists()


def test_archived_code_is_guarded_whatever_names_it(cli, archived):
    write(archived, telling())
    Path("out/manifest.json").unlink()
    assert "--trust-code" in cli("run", Path("out/scenario.toml").rename("out/copy.toml")).err
    assert not Path("ran").exists()


def test_a_scenario_of_the_users_own_runs_new_code_even_beside_results(cli, archived):
    write("out/mine.py", telling())
    assert cli("run", write("out/study.toml", STUDY), "--out", "new").code == 0
    assert Path("ran").exists()


class Marking:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_a_pickle_in_a_chunk_is_never_loaded(here, archived):
    chunk, packed = next(here.glob("out/chunks/*/*.npz")), io.BytesIO()
    np.savez(packed, regret=np.array([Marking()]))
    write_sealed(chunk, packed.getvalue(), f"{chunk.parent.name}/{chunk.name}")
    with pytest.raises(sb.InputError, match="holds more than plain arrays"):
        sb.run("study.toml", "out")
    assert not Path("ran").exists()
