"""Damage is mended or named, and one study's rows never pass for another's."""

import json
import shutil
from pathlib import Path

import pytest

import socialbandits as sb
from socialbandits.results.chunks import ChunkFolder
from socialbandits.scenario.parse import read_study
from socialbandits.study.simulation import plan
from tests.helpers import ROOT, SMALL, write

pytestmark = pytest.mark.usefixtures("without_figures")


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def test_a_chunk_with_a_bit_flipped_in_any_byte_counts_as_missing(here):
    sb.run(write("study.toml", SMALL), "out", runs=1, rounds=3)
    condition = read_study("study.toml", runs=1, rounds=3).conditions[0]
    path = here / "out/chunks" / condition.identity / "0-1.npz"
    whole = path.read_bytes()
    assert ChunkFolder(here / "out").held(condition) == [range(1)]
    for byte in range(len(whole)):
        path.write_bytes(flipped(whole, 8 * byte + byte % 8))
        assert ChunkFolder(here / "out").held(condition) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, _: flipped(data, 8 * 28),  # the length of a field in the zip's first header
        lambda data, _: flipped(data, 4 * len(data)),
        lambda data, _: flipped(data, 8 * len(data) - 1),
        lambda data, _: b"",
        lambda _, other: other,
    ],
)
def test_damaged_or_swapped_chunks_end_in_the_same_summary(here, damage):
    sb.run(write("study.toml", SMALL), "out", workers=2)
    expected, paths = Path("out/summary.csv").read_bytes(), sorted(here.glob("out/chunks/*/*"))
    chunks = [path.read_bytes() for path in paths]
    for path, data, other in zip(paths, chunks, chunks[1:] + chunks[:1], strict=True):
        path.write_bytes(damage(data, other))
    sb.run("study.toml", "out")
    assert Path("out/summary.csv").read_bytes() == expected


@pytest.mark.parametrize("name", ["tables/summary.parquet", "manifest.json"])
def test_a_damaged_table_or_label_is_not_loaded_and_a_run_mends_it(here, cli, monkeypatch, name):
    sb.run(write("study.toml", SMALL), "out")
    path = here / "out" / name
    path.write_bytes(
        flipped(data := path.read_bytes(), 8 * data.index(b"loop" if "json" in name else b"ucb"))
    )
    with pytest.raises(sb.InputError, match=f"{name} is missing or damaged; to rebuild") as refusal:
        sb.load("out")
    monkeypatch.delattr(plan, "play_chunk")
    assert cli(*str(refusal.value).partition("command socialbandits")[2].split()).code == 0
    assert sb.load("out").summary()["condition"].tolist() == ["alone", "loop"]


def test_a_manifest_whose_tables_are_no_list_is_called_damaged(here):
    sb.run(write("study.toml", SMALL), "out")
    manifest = here / "out/manifest.json"
    write(manifest, json.dumps(json.loads(manifest.read_text()) | {"tables": 5}))
    with pytest.raises(sb.InputError, match=r"manifest\.json is missing or damaged"):
        sb.load("out")


def test_a_result_outlives_the_overwriting_of_its_folder_or_says_that_it_cannot(here):
    ran, loaded = sb.run(write("study.toml", SMALL), "out"), sb.load("out")
    summary, actions = loaded.summary(), loaded.history("loop", 1).actions
    sb.run("study.toml", "out", seed=1, overwrite=True)
    for result, said in ((ran, "has been overwritten"), (loaded, "has been replaced")):
        assert result.summary()["regret"].equals(summary["regret"])
        assert (result.history("loop", 1).actions == actions).all()
        with pytest.raises(sb.InputError, match=said):
            result.agents()
    with pytest.raises(sb.InputError, match="has been overwritten"):
        ran.save("copy")


def test_a_loaded_result_of_format_1_is_not_mixed_with_what_replaces_it(here):
    loaded = sb.load(shutil.copytree(ROOT / "tests/fixtures/result-1", "out"))
    sb.run(write("study.toml", SMALL), "out", overwrite=True)
    with pytest.raises(sb.InputError, match="has been replaced"):
        loaded.agents()


def test_a_result_keeps_its_own_agents_when_runs_are_added_or_the_user_moves(here, monkeypatch):
    ran, loaded = sb.run(write("study.toml", SMALL), "out"), sb.load("out")
    sb.run("study.toml", "out")
    assert loaded.agents().equals(ran.agents())
    sb.run("study.toml", "out", runs=9)
    monkeypatch.chdir(here / "out")
    assert ran.agents()["run"].max() == 5
    with pytest.raises(sb.InputError, match="has been replaced"):
        loaded.agents()


def test_influence_resumes_from_its_saved_work(cli, here, monkeypatch, without_figures):
    command = ["influence", write("g.csv", "1,2\n2,3\n"), "--rounds", 20, "--workers", 1]
    played, play = [], plan.play_chunk

    def counting(condition, runs, *arguments):
        played.append(len(runs))
        return play(condition, runs, *arguments)

    expected = cli(*command, "--runs", 6, "--out", "whole").out
    cli(*command, "--runs", 4, "--out", "out")
    monkeypatch.setattr(plan, "play_chunk", counting)
    assert cli(*command, "--runs", 6, "--out", "out").out == expected
    assert played == [2] * 4  # two more runs with nobody forced, and with each of the three
