"""A command goes on with a database's games only if they are the ones that it asks for."""

from contextlib import closing
from pathlib import Path

import pytest

from socialbandits.lab.database import Lab
from tests.helpers import write
from tests.lab.helpers import drawn

pytest.importorskip("fastapi")


@pytest.fixture
def start(cli, monkeypatch):
    monkeypatch.setattr("socialbandits.core.serving.serve", lambda *_: None)
    monkeypatch.setattr("socialbandits.lab.baselines.RUNS", 2)
    write("a.txt", "I agree."), write("b.txt", "I do not.")
    (
        write("a.csv", "source,target\nAna,Ben\nBen,Cy\n"),
        write("b.csv", "source,target\nAna,Ben\nAna,Cy\n"),
    )
    return lambda options: cli("lab", "--port", 0, *options.split())


@pytest.mark.parametrize(
    ("trial", "later", "said"),
    [
        ("", "--means 0.8 0.2", "--means 0.6 0.4, and not 0.8 0.2"),
        ("--means 0.8 0.2", "--means 0.6 0.4", "--means 0.8 0.2, and not 0.6 0.4"),
        ("--rounds 5", "--rounds 6 --games 3", "--rounds 5, and not 6"),
        ("--people 1 --agents 3", "--people 4", "--people 1, and not 4"),
        ("--people 1 --agents 3", "--agents 0", "--agents 3, and not 0"),
        ("--agents 1 --policy ucb", "--policy thompson", "--policy ucb, and not thompson"),
        ("--network loop", "--network star", "--network loop, and not star"),
        ("", "--time-limit 9", "--time-limit none, and not 9.0"),
        ("--graph a.csv", "--graph b.csv", "another --graph"),
        ("--instructions a.txt", "--instructions b.txt", "other --instructions"),
    ],
)
def test_a_setting_that_differs_from_the_stored_games_is_refused(start, trial, later, said):
    assert start(trial).code == 0
    before, refused = Path("lab.sqlite").read_bytes(), start(later)
    assert (refused.code, refused.out) == (1, "")
    assert f"game 1 in lab.sqlite: it was set up with {said}. For new games" in refused.err
    assert Path("lab.sqlite").read_bytes() == before
    assert (start(trial).code, start("").code) == (0, 0)


def test_the_same_command_goes_on_after_the_host_has_added_and_edited_games(start):
    command = "--games 2 --means 0.8 0.2 --rounds 3 --instructions a.txt"
    start(command)
    with closing(Lab(Path("lab.sqlite"))) as lab:
        lab.set_instructions(1, "Edited once.")
        lab.set_instructions(1, "And again.")
        lab.add_game(drawn(means=(0.1, 0.9)))
    assert start(command).code == 0
    assert "game 3 in" in start(command.replace("--games 2", "--games 3")).err
