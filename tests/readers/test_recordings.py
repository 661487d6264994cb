from pathlib import Path

import pytest

import socialbandits as sb
from socialbandits.readers.recordings import read_recording
from tests.helpers import TWO_ARMS, shared, write

CLEAN = "Player 3,,Player 1,\nArm,Result,Arm,Result\nA,Win,B,Loss\nB,Loss,B,Win\nA,Win,A,Win\n"
TIDY = "round,player,arm,reward\n2,z,B,0\n1,z,A,1\n1,a,B,0\n2,a,B,1\n3,z,A,1\n3,a,A,1\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "round,arm1,reward1,arm2,reward2\n1,0,1,1,0\n2,1,0,1,1\n3,0,1,0,1\n",
        TIDY,
        TIDY.replace(",A,", ",0,").replace(",B,", ",1,"),
    ],
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t").lower(),
        lambda text: text.replace("\n", "\r\n,,,\r\n"),
        lambda text: "Pilot study, second day\n\n" + text,
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_recording_reads_the_same_however_it_is_saved(here, text, saved):
    players = read_recording(write("r.csv", saved(text))).players
    assert [player.arms for player in players] == [[0, 1, 0], [1, 1, 0]]
    assert [player.rewards for player in players] == [[1, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("B,Loss,B", "left,Loss,B"), 'row 4, column 1: unknown arm "left"'),
        (
            CLEAN.replace("B,Loss,B", "C,Loss,B"),
            'row 4, column 1: unknown arm "C"; the arms are A to B',
        ),
        (CLEAN, "row 5, column 1: Player 3 ends after 3 rounds, and 4 are asked for"),
        (TIDY.replace("2,z,B,0\n", ""), "row 5, column 3: player z ends after 2 rounds"),
        (TIDY + "3,a,B,0\n", "row 8: player a already played round 3"),
        (TIDY.replace("2,a", "2,A"), 'row 5: "A" is written in another case'),
        ("0,1\n1,0\n", "no plays were found"),
        ("time,id,arm\n1,a,A\n1,b,B\n", "which columns hold the round and the player"),
        ("Arm\n", "there are no plays"),
    ],
)
def test_a_faulty_recording_is_located(here, text, message):
    with pytest.raises(sb.InputError, match=f"r.csv: {message}"):
        sb.simulate(None, TWO_ARMS, sb.Replay(write("r.csv", text)), rounds=4)


@pytest.mark.parametrize("form", ["_plays.csv", "_full_results.csv", ".xlsx"])
@pytest.mark.parametrize(
    ("name", "worse", "regret"),
    [
        *((f"single_humans/single_human_{n}", 0, r) for n, r in enumerate([12, 2.2, 5.6, 5], 1)),
        ("cliques/human_clique_1", 1, 5.5),
        ("cliques/human_clique_2", 1, 5.65),
    ],
)
def test_the_authors_files_give_the_published_regrets(name, form, worse, regret):
    players = read_recording(Path(shared(f"data/humans/{name}{form}"))).players
    assert {len(player.arms) for player in players} == {100}
    assert sum(p.arms.count(worse) for p in players) * 0.2 / len(players) == pytest.approx(regret)
