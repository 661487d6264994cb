import asyncio
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import socialbandits as sb
from socialbandits.lab.database import Lab
from socialbandits.lab.room import Room
from socialbandits.migrations.lab_database import FORMAT_VERSION
from tests.helpers import ROOT, write
from tests.lab.helpers import drawn, serving

FORMAT_1 = ROOT / "tests/fixtures/lab-1.sqlite"


def test_however_the_server_ends_its_one_file_holds_every_acknowledged_click(here):
    options, seen = ["--people", 1, "--agents", 3, "--rounds", 9], []
    for first, ending in ((1, signal.SIGKILL), (4, signal.SIGTERM), (7, signal.SIGINT)):
        with serving("lab.sqlite", *options) as lab:
            link = lab.games()[0]["seats"][0]["link"]
            assert lab.get(f"{link}/state").json()["own"] == seen
            for round_ in range(first, first + 3):
                seen = lab.choose(link, round_, "AB"[round_ % 2]).json()["own"]
            lab.process.send_signal(ending)
            assert lab.process.wait() == (-9 if ending == signal.SIGKILL else 0)
        with closing(Lab(Path(shutil.copy("lab.sqlite", f"copy-{first}")))) as copy:
            assert copy.games[1].finished_rounds == len(seen) == first + 2
    assert not list(here.glob("lab.sqlite-*"))


def test_the_file_needs_no_shared_memory_and_asks_for_a_full_flush(stored):
    pragmas = ("journal_mode", "synchronous", "fullfsync")
    found = [stored._db.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
    assert found == ["persist", 2, 1]


def test_the_first_releases_game_goes_on_at_its_old_links(here):
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, "lab.sqlite"))) as db:
        [(host, token)] = db.execute(
            "SELECT host_token, json_extract(setup, '$.seats[0].token') FROM lab, games"
        )
    with serving("lab.sqlite") as lab:
        assert lab.host == f"/host/{host}"
        assert lab.games()[0]["network"] == "clique"
        assert len(lab.join(f"/play/{token}", take_over=True).json()["own"]) == 2
        assert "end" in lab.choose(f"/play/{token}", 3, window="w").json()
        assert lab.games()[0]["seats"][0]["windows"] == 2


def test_moves_that_the_first_release_left_in_its_log_are_kept(here):
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, "old"))) as db:
        db.execute("PRAGMA journal_mode = WAL")
        with db:
            db.execute("UPDATE moves SET response_ms = 777")
        shutil.copy("old", "lab.sqlite"), shutil.copy("old-wal", "lab.sqlite-wal")
    with closing(Lab(here / "lab.sqlite")) as lab:
        assert lab.games[1].table()["response_ms"].tolist() == [777] * 6
    assert not Path("lab.sqlite-wal").exists()


def test_an_export_leaves_an_old_file_as_it_is(cli):
    shutil.copy(FORMAT_1, "lab.sqlite")
    assert cli("lab", "--export", "out").out == "out/game-1.csv\n"
    assert Path("lab.sqlite").read_bytes() == FORMAT_1.read_bytes()
    assert pd.read_csv("out/game-1.csv")["seat_name"].nunique() == 3


def test_an_export_has_each_arms_chance_whichever_button_it_was(stored, cli):
    stored.add_game(drawn(means=(0.2, 1.0, 0.0)) | {"arm_of_button": [1, 2, 0]})
    stored.add_game(drawn())
    stored.choose(1, 0, 1, "A", None), stored.choose(1, 1, 1, "B", None)
    cli("lab", "--export", "out")
    played = pd.read_csv("out/game-1.csv").sort_values("arm")
    assert played[["arm", "reward"]].to_numpy().tolist() == [["B", 1], ["C", 0]]
    assert played[["chance_A", "chance_B", "chance_C"]].to_numpy().tolist() == [[0.2, 1, 0]] * 2
    assert Path("out/game-2.csv").read_text().endswith(",window,chance_A,chance_B\n")


def test_an_export_passes_over_an_archived_game_only_if_it_has_no_moves(stored, cli):
    for number in (1, 2):
        stored.add_game(drawn())
        if number == 2:
            stored.choose(number, 0, 1, "A", None)
        stored.set_archived(number, True)
    ran = cli("lab", "--export", "out")
    assert [path.name for path in Path("out").iterdir()] == ["game-2.csv"]
    assert "archived games with moves are written too: game-2.csv" in ran.err


def test_a_change_that_cannot_be_saved_is_undone_and_can_be_made_again(stored, here):
    stored.add_game(drawn(policies={"1": "thompson"}))
    room = Room(stored)
    stored._db.execute("PRAGMA query_only = ON")
    with pytest.raises(sqlite3.Error):
        asyncio.run(room.change(stored.choose, 1, 0, 1, "A", None))
    assert stored.games[1].moves == [[], []]
    assert "cannot write to its database" in room.trouble
    stored._db.execute("PRAGMA query_only = OFF")
    asyncio.run(room.change(stored.choose, 1, 0, 1, "B", None))
    assert (room.trouble, stored.games[1].finished_rounds) == ("", 1)
    with closing(Lab(here / "lab.sqlite", read_only=True)) as on_disk:
        assert on_disk.games[1].moves == stored.games[1].moves


def test_other_databases_are_left_alone(here):
    with closing(sqlite3.connect("other.sqlite")) as other:
        other.execute("CREATE TABLE mine (x)")
    Lab(here / "new.sqlite").close()
    with closing(sqlite3.connect("new.sqlite")) as newer:
        newer.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    write("text.sqlite", "notes " * 99)
    for name, message in (
        ("other", "some other database"),
        ("new", "newer"),
        ("text", "cannot use"),
    ):
        before = Path(f"{name}.sqlite").read_bytes()
        with pytest.raises(sb.InputError, match=message):
            Lab(here / f"{name}.sqlite")
        assert Path(f"{name}.sqlite").read_bytes() == before
