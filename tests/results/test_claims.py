"""No file is replaced unless we can show that we wrote it."""

import errno
import subprocess
import sys
import warnings
from pathlib import Path

import filelock
import pytest

import socialbandits as sb
from socialbandits.results import claims
from socialbandits.study.simulation import plan
from tests.helpers import COMMAND, SMALL, TWO_ARMS, contents, write

pytestmark = pytest.mark.usefixtures("without_figures")


def test_the_refusal_of_a_folder_of_other_files_does_not_suggest_overwriting(cli, here):
    write("study.toml", SMALL)
    said = cli("run", "study.toml", "--out", ".").err
    assert "holds other files" in said
    assert "overwrite" not in said
    assert "is a file" in cli("run", "study.toml", "--out", "study.toml").err
    assert "cannot write to" in cli("run", "study.toml", "--out", "study.toml/out").err
    assert [path.name for path in here.iterdir()] == ["study.toml"]


@pytest.mark.parametrize(
    "name", ["scenario.toml", "summary.csv", "report.html", "manifest.json", ".lock"]
)
def test_a_users_file_in_the_way_stops_the_run_before_any_work(cli, here, name):
    write("study.toml", SMALL), write(f"mine/{name}", '{"format_version": 2, "header": {}}')
    before = contents("mine")
    ran = cli("run", "study.toml", "--out", "mine", "--overwrite")
    assert (ran.code, name in ran.err, "overwrite" in ran.err) == (1, True, False)
    with pytest.raises(sb.InputError, match=name):
        sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2).save("mine", overwrite=True)
    assert contents("mine") == before


@pytest.mark.parametrize("name", ["degrees.csv", "tables/runs.parquet", "tables"])
def test_a_file_found_in_the_way_at_the_end_is_kept_and_so_is_the_work(here, monkeypatch, name):
    study, mine = write("study.toml", SMALL), write(f"out/{name}", "mine")
    with pytest.raises(sb.InputError, match=r"will not be replaced|cannot write"):
        sb.run(study, "out", overwrite=True)
    assert mine.read_text() == "mine"
    assert not (here / "out/summary.csv").exists()
    expected = sb.run(study).summary()
    mine.unlink()
    monkeypatch.delattr(plan, "play_chunk")
    assert sb.run(study, "out").summary().equals(expected)


def test_overwriting_beside_a_users_files_touches_none_of_them(here):
    names = ["notes.txt", "figures/mine.png", "inputs/a/g.csv", f"chunks/{'a' * 24}/x", ".x.draft"]
    for name in names:
        write(f"out/{name}", name)
    for seed in (0, 1):
        sb.run(write("study.toml", SMALL), "out", seed=seed, overwrite=True)
    assert all(contents("out")[name] == name.encode() for name in names)


@pytest.mark.parametrize("name", ["summary.csv", "scenario.toml", "degrees.csv"])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_result_file_that_the_user_edited_is_theirs(here, name, seed):
    sb.run(write("study.toml", SMALL), "out")
    edited = write(f"out/{name}", Path(f"out/{name}").read_text() + "# my note\n")
    before = contents("out")
    with pytest.raises(sb.InputError, match=f"{name} has changed since socialbandits wrote it"):
        sb.run("study.toml", "out", seed=seed, overwrite=True)
    assert before.items() <= contents("out").items()
    edited.rename("out/mine")
    sb.run("study.toml", "out", seed=seed, overwrite=True)


def test_an_edited_inner_table_is_replaced_only_with_leave(here):
    sb.run(write("study.toml", SMALL), "out")
    table = write("out/tables/runs.parquet", "mine")
    before = contents("out")
    with pytest.raises(sb.InputError, match=r"runs\.parquet has changed .* \(--overwrite\)"):
        sb.run("study.toml", "out", runs=9)
    assert contents("out") == before
    table.rename("mine")
    assert len(sb.run("study.toml", "out").runs()) == len(sb.load("out").runs())


def test_only_unedited_files_that_the_new_result_lacks_are_removed(here):
    for is_edited in (False, True):
        sb.run(write("study.toml", SMALL), "out", overwrite=True)
        if is_edited:
            write("out/degrees.csv", "mine")
        result = sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2)
        with warnings.catch_warnings(record=True, action="always") as said:
            result.save("out", overwrite=True)
        assert Path("out/degrees.csv").exists() == is_edited
        assert any("degrees.csv is from the old" in str(each.message) for each in said) == is_edited


def test_influence_does_not_remove_the_scenario_that_it_is_given(cli, here):
    sb.run(write("study.toml", SMALL), "out")
    before = contents("out")
    ran = cli("influence", "out/scenario.toml", "--out", "out", "--overwrite")
    assert "would be removed with the results" in ran.err
    assert contents("out") == before


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
def test_nothing_is_written_through_a_link(here):
    sb.run(write("study.toml", SMALL), "out")
    (here / "out/tables").symlink_to((here / "out/tables").rename(here / "elsewhere"))
    before = contents("elsewhere")
    with pytest.raises(sb.InputError, match="is reached through a link"):
        sb.run("study.toml", "out", runs=9)
    assert contents("elsewhere") == before


def test_runs_can_be_raised_in_the_folders_own_scenario(here):
    sb.run(write("study.toml", SMALL), "out")
    saved = Path("out/scenario.toml")
    write(saved, saved.read_text().replace("runs = 6", "runs = 9"))
    assert sb.run(saved, "out").summary()["runs"].tolist() == [9, 9]


@pytest.mark.parametrize(
    ("command", "name"), [(["influence", "g.csv"], "influence.csv"), (["reproduce"], "report.html")]
)
def test_other_commands_leave_a_users_files_alone_too(cli, here, monkeypatch, command, name):
    monkeypatch.setattr("socialbandits.analyses.paper.reproduce.read_study", lambda *_, **__: study)
    study = sb.simulate(None, TWO_ARMS, sb.UCB(), runs=2)._analysis.study
    write("g.csv", "1,2\n2,3\n"), write(f"out/{name}", "mine")
    assert "will not be replaced" in cli(*command, "--out", "out", "--overwrite").err
    assert contents("out") == {name: b"mine"}


def test_an_overwrite_that_fails_leaves_the_old_result_whole_and_guarded(here, monkeypatch):
    old = sb.run(write("study.toml", SMALL), "out").summary()

    def fail(*_):
        raise MemoryError

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr("socialbandits.results.analysis.Analysis._write_page", fail)
        sb.run("study.toml", "out", seed=1, overwrite=True)
    assert sb.load("out").summary()["regret"].equals(old["regret"])
    for seed, said in ((1, "the results of another"), (0, "unfinished runs of another")):
        with pytest.raises(sb.InputError, match=said):
            sb.run("study.toml", "out", seed=seed)


def test_a_stop_between_any_two_moves_can_be_resumed(here, monkeypatch):
    """Each attempt gets one move further than the last, and replaces what that one left."""
    sb.run(write("study.toml", SMALL), "out")
    replace, allowed = Path.replace, 0

    def move(path, target):
        nonlocal moves
        if path.parent.name.endswith(".draft") and not path.name.endswith(".draft"):
            moves += 1
            if moves > allowed:
                raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", move)
    while True:
        moves = 0
        try:
            found = sb.run("study.toml", "out", seed=1 + allowed, overwrite=True)
            break
        except KeyboardInterrupt:
            with pytest.raises(sb.InputError, match="unfinished"):
                sb.load("out")
        allowed += 1
    assert allowed >= 5
    assert sb.load("out").agents().equals(found.agents())
    assert not list(here.glob("out/*.draft"))


def test_a_second_process_is_turned_away(here):
    (here / "out").mkdir()
    with filelock.FileLock("out/.lock"):
        done = subprocess.run(
            [*COMMAND, "run", write("study.toml", SMALL), "--out", "out"], capture_output=True
        )
    assert b"another process is writing" in done.stderr
    assert not (here / "out/chunks").exists()


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_still_keeps_a_second_process_out(here, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "no locks here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    sb.run(write("study.toml", SMALL), "out")
    with claims.locked(here / "out"), pytest.raises(sb.InputError, match="If none is, delete"):
        sb.run("study.toml", "out")
    killed = f"import filelock, os; (x := filelock.SoftFileLock('out/{claims._MARKER}')).acquire()"
    subprocess.run([sys.executable, "-c", f"{killed}; os._exit(0)"], check=True)
    assert sb.run("study.toml", "out", runs=7).summary()["runs"].tolist() == [7, 7]
