"""A recording that can be read in two ways gets a question, and each answer gives its reading."""

import re
import shlex

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import socialbandits as sb
from socialbandits.readers.questions import Question
from socialbandits.readers.recordings import read_recording
from socialbandits.results.files import write_csv
from tests.analyses.fitting.helpers import Coin, table
from tests.helpers import ROOT, net, played, write

pytestmark = pytest.mark.usefixtures("without_figures")
DOUBTFUL = ROOT / "tests/fixtures/doubtful"


def offered(error):
    return re.findall(r"\((--[^()]*)\)\.$", str(error), re.MULTILINE)


def asked(source, policy="chance", **options):
    with pytest.raises(sb.InputError) as raised:
        sb.fit(source, policy, **options)
    return offered(raised.value)


@pytest.mark.parametrize(
    ("command", "answer", "result"),
    [
        (
            "others-choice.csv --policy chance --columns player=id",
            "--columns player=id,arm=ChoiceOwn",
            "24 choices among 2 arms",
        ),
        ("missed-code.csv --policy chance", "--missed timeout", "22 choices among 2 arms"),
        ("missed-code.csv --policy chance --arms red,blue", "--missed timeout", "22 choices"),
        ("double-click.csv --policy chance", "", "24 choices"),
        (
            "game-in-two-columns.csv --policy chance",
            "--columns game=block+group",
            "80 choices among 3 arms, by 8 players in 4 games",
        ),
        ("gain-and-loss.txt --policy q-learner", "--columns reward=gain+loss", "among 4 arms"),
        ("group-column.csv --policy conformist", "--together", "by 6 players in 3 games"),
        (
            "played-alone.csv --policy conformist q-learner --starts 3",
            "--alone",
            "q-learner has the lowest BIC, and is the best for 6 of 6",
        ),
    ],
)
def test_each_doubtful_file_is_fitted_rightly_once_it_is_answered(
    cli, monkeypatch, command, answer, result
):
    monkeypatch.setattr("socialbandits.results.analysis.Analysis._write", lambda *_: None)
    file, *options = command.split()
    if answer:
        ran = cli("fit", DOUBTFUL / file, *options)
        assert ran.code and answer in offered(ran.err)
    assert result in cli("fit", DOUBTFUL / file, *options, *shlex.split(answer)).out


def regret(cli, file, *options):
    ran = cli("replay", file, "--runs", 2, "--means", *options)
    return float(re.split(" {2,}", ran.out.splitlines()[1])[1]) if ran.out else ran.err


def test_each_doubtful_file_is_replayed_rightly(cli):
    assert regret(cli, DOUBTFUL / "means-in-points.csv", 60, 40) == 80
    assert "16 arms, and there are 2 means" in regret(
        cli, DOUBTFUL / "many-arms-hint.csv", 0.6, 0.4
    )
    coded = DOUBTFUL / "one-arm-coded-1.csv", 0.6, 0.4
    assert offered(regret(cli, *coded)) == ["--arms 0,1", "--arms 1,2"]
    assert regret(cli, *coded, "--arms", "1,2") == 0


@pytest.mark.parametrize(
    ("choices", "answers"),
    [
        ("safe risky", ["--arms RISKY,SAFE", "--arms SAFE,RISKY"]),
        ("f j", ["--arms F,J", "--arms J,F"]),
        ("1 -1", ["--arms 1,-1", "--arms -1,1"]),
        ("A B 0", ["--missed 0"]),
        ("1 2 0", ["--missed 2", "--missed 0"]),
        ("1 -1 0", ["--missed -1", "--missed 0"]),
        ("1 2 -1", ["--missed -1"]),
        ("left miss", ["--arms LEFT,MISS", "--arms MISS,LEFT", "--missed miss"]),
    ],
)
def test_a_replay_guesses_no_arm(cli, choices, answers):
    file = write("r.csv", "t,arm\n" + "".join(f"{t},{x}\n" for t, x in enumerate(choices.split())))
    assert sorted(offered(regret(cli, file, 0.6, 0.4))) == sorted(answers)


@pytest.mark.parametrize("choices", ["arm2 arm1 arm2", "R L R", "deck_B deck_A deck_B", "2 1 2"])
def test_names_that_show_their_order_need_no_option(cli, choices):
    assert regret(cli, write("r.csv", "\n".join(["arm", *choices.split()])), 0.75, 0.25) == 1


@pytest.mark.parametrize(
    ("arms", "code", "paid"),
    [
        ("0 1", "-1", "0"),
        ("1 2 3", "99", "0"),
        ("1 2", "0", "0"),
        ("1 2", "0", "-1"),
        ("-1 1", "0", "0"),
        ("A B", "zu spät", "0"),
        ("left right", "NoResponse", "0"),
        ("rot blau", "verpasst", ""),
        ("left right", "-99", "1"),
    ],
)
def test_a_code_for_no_choice_never_becomes_an_arm(arms, code, paid):
    plays = [(arm, "1") for arm in arms.split()] * 4
    moves = pd.DataFrame([*plays, (code, paid), *plays], columns=["choice", "reward"])
    assert f"--missed {shlex.quote(code)}" in asked(moves)
    frame = sb.read_recording(moves, missed=code).to_frame()
    assert frame["round"].tolist() == [t for t in range(1, len(moves) + 1) if t != len(plays) + 1]


@pytest.mark.parametrize(("arms", "whole"), [("1 2 4", "1,2,3,4"), ("A C", "A,B,C")])
def test_an_arm_that_nobody_played_may_still_have_been_there(arms, whole):
    assert f"--arms {whole}" in asked(pd.DataFrame({"arm": arms.split()}))


@pytest.mark.parametrize(
    "arms", ["-1 1", "f j", "37 39", "0 1 2", "red green blue", "yes no", "chocolate vanilla"]
)
def test_plain_arms_are_fitted_with_no_option(arms):
    assert f"among {len(arms.split())} arms" in repr(
        sb.read_recording(table(arms.replace(" ", ","), "arm"))
    )


@pytest.mark.parametrize(
    ("columns", "rows", "answers"),
    [
        ("t choice action", "1 0 0, 2 1 0, 3 1 1", "arm=action arm=choice"),
        ("t choice1 my_choice", "1 0 0, 2 1 0, 3 1 1", "arm=choice1 arm=my_choice"),
        (
            "t choice1 choice2 reward",
            "1 0 0 1, 2 1 0 1, 3 1 1 1",
            "arm=choice1+choice2 arm=choice1 arm=choice2",
        ),
        ("t arm reward payoff", "1 A 1 1, 2 B 1 2", "reward=reward reward=payoff"),
        ("t arm reward penalty", "1 A 9 0, 2 B 9 4", "reward=reward reward=reward-penalty"),
        ("id t arm", "x 1 A, x 2 B, y 3 A, y 4 A", "player=none player=id"),
        ("id t arm", "x 1 A, x 2 B, y 1 A, y 2 B", "player=id game=id"),
        ("player turn arm", "x 5 A, x 1 B, x 3 A, x 2 A, x 4 A", "round=none round=turn"),
        ("trial_index arm", "3 A, 6 B, 9 A, 12 A", "round=trial_index round=none"),
        ("player session arm", "x 1 A, x 2 B", "game=none game=session"),
        (
            "round trial arm",
            "1 1 A, 1 2 B, 2 1 A, 2 2 A",
            "game=round,round=trial game=trial,round=round",
        ),
        ("room player t arm", "r x 1 A, _ y 1 B, s z 1 A", "game=room game=none"),
    ],
)
def test_where_two_columns_would_do_each_is_offered_and_works(columns, rows, answers):
    moves = table(rows, columns)
    assert asked(moves) == [f"--columns {each}" for each in answers.split()]
    read = [sb.read_recording(moves, columns=each) for each in answers.split()]
    assert len({each.to_frame().to_csv() for each in read}) == len(read)


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        ("player t choice1 choice choice_rt", "x 1 2 0 300, x 2 2 1 412"),
        ("t choice action", "1 0 f, 2 1 j, 3 0 f"),
        ("room block player t arm", "r 1 x 1 A, r 2 x 2 B"),
        ("session room player t arm", "1 r x 1 A, 1 s y 1 B"),
        ("id t arm", "1 1 A, 2 2 B"),
        ("arm outcome reward", "A win 1, B loss 0"),
    ],
)
def test_columns_that_change_nothing_raise_no_question(columns, rows):
    assert "among 2 arms" in repr(sb.read_recording(table(rows, columns)))


@pytest.mark.parametrize(("sign", "loss"), [("+", "-250"), ("-", "250")])
def test_a_reward_is_a_gain_after_a_loss(sign, loss):
    moves = table(f"1 A 100 _, 2 B 100 {loss}, 3 A NA 0", "t arm win-points loss")
    moves = moves.rename(columns={"win-points": "win"})
    assert asked(moves, "q-learner")[0] == f"--columns reward=win{sign}loss"
    rewards = sb.read_recording(moves, columns=f"reward=3{sign}4").to_frame()["reward"]
    assert rewards.fillna(7).tolist() == [100, -150, 7]


def test_a_code_for_no_reward_is_not_fitted_as_one():
    with pytest.raises(sb.InputError, match="row 3: the reward -999 is far from all others"):
        sb.read_recording(table("A 1, B -999, A 0", "arm reward"))
    assert sb.read_recording(table("A 100, B -999", "arm reward")).to_frame()["reward"][1] == -999


def test_a_group_that_may_be_of_patients_does_not_widen_a_comparison():
    moves = pd.read_csv(DOUBTFUL / "group-column.csv")
    grouped, plain = (
        sb.fit(each, ["chance", Coin()]).summary() for each in (moves, moves.drop(columns="group"))
    )
    assert grouped["bic_gap_high"].tolist() == pytest.approx(plain["bic_gap_high"], abs=1e-4)


def test_a_stray_full_stop_makes_no_other_arm_and_no_policy():
    moves = table("left person, right Person., Left. person", "arm played_by")
    assert "3 choices among 2 arms" in repr(sb.read_recording(moves))


def test_a_repeat_counts_once_unless_it_differs():
    rows = "1 a A 1 .1, 2 a B 0 .2, 3 a A 1 .3, 3 a {} .4, 4 a A 0 .5"
    columns = "round player arm reward time"
    assert "4 choices" in repr(sb.read_recording(table(rows.format("a 1.0"), columns)))
    with pytest.raises(Question, match=r"row 4: 3 \| a \| A \| 1 .*\n.*row 5: 3 \| a \| A \| 0"):
        sb.read_recording(table(rows.format("A 0"), columns))


PAIRS = "x 1 1 A 1, x 2 1 B 0, y 3 1 A 1, y 4 1 A 1, x 1 2 A 1, x 2 2 A 0, y 3 2 B 1, y 4 2 A 1"


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ("room subject", None),
        ("game player", None),
        ("group subject", ["--alone", "--together"]),
        ("block subject", ["--alone", "--together"]),
        ("table subject", ["--alone", "--together", "--columns game=table"]),
    ],
)
def test_a_social_policy_needs_to_know_who_saw_whom(columns, answers):
    moves, copier = table(PAIRS, f"{columns} round arm reward"), sb.Conformist(1, 1)
    if answers:
        assert asked(moves, "greedy-follower") == answers
        assert set(sb.read_recording(moves).to_frame()["watches"]) == {"?"}
        assert asked(sb.read_recording(moves).to_frame(), "greedy-follower")[0] == "--alone"
        assert sb.read_recording(moves).log_likelihood("q-learner", 1) < 0
    pairs = sb.read_recording(
        moves, columns=answers and f"game={columns.split()[0]}", together=True
    )
    alone = sb.read_recording(moves, alone=True)
    assert pairs.log_likelihood(copier, 2) > alone.log_likelihood(copier, 2)
    assert alone.log_likelihood(copier, 2) == alone.log_likelihood(sb.QLearner(), 2)


def test_subjects_who_each_play_every_game_may_have_done_so_alone():
    moves = table(PAIRS.replace("y 3", "y 1").replace("y 4", "y 2"), "game subject t arm reward")
    assert asked(moves, "conformist") == ["--alone", "--together"]


def test_a_missed_round_is_not_closed_up_where_the_means_change(here):
    person = sb.Replay(write("r.csv", "t,arm\n1,A\n2,late\n3,B\n4,B\n"), missed="late")
    swap = sb.Bernoulli([0.9, 0.1], changes=[sb.Change(3, means=[0.1, 0.9])])
    with pytest.raises(sb.InputError, match=r"missed round 2.*at most 1 round"):
        sb.simulate(None, swap, person, rounds=3)
    assert played(None, sb.Bernoulli([0.9, 0.1]), person, rounds=3).regret == pytest.approx([1.6])


LABELS = st.lists(
    st.sampled_from(
        [
            "@ana",
            "=1+1",
            "-x",
            "'@bo",
            "O'Neil",
            "Ann Lee",
            "007",
            "7",
            "李",
            "#1",
            "NA",
            'a"b',
            "x,y",
        ]
    ),
    min_size=1,
    max_size=4,
    unique=True,
)


@settings(max_examples=25)
@given(LABELS, st.sampled_from([sb.Bernoulli, sb.Gaussian]), st.integers(0, 99))
def test_exported_plays_read_back(tmp_path_factory, labels, arms, seed):
    pairs = [[one, other] for one in labels for other in labels if one < other]
    network = {"kind": "edges", "edges": pairs} if pairs else net("clique", 2)
    history = played(network, arms([0.2, 0.5, 0.7]), sb.UCB(), rounds=5, seed=seed)
    history.export(path := tmp_path_factory.mktemp("plays") / "plays.csv")
    players = read_recording(path).players
    assert [each.label for each in players] == list(map(str, history.labels))
    assert [each.arms for each in players] == history.actions.T.tolist()
    for player, paid in zip(players, history.rewards.T, strict=True):
        assert player.rewards == pytest.approx(paid, rel=1e-11)
    for company in ({}, {"alone": True}, {"together": True}):
        frame = sb.read_recording(path, arms=range(3), **company).to_frame().assign(game=labels[0])
        write_csv(again := path.with_name("frame.csv"), frame)
        pd.testing.assert_frame_equal(sb.read_recording(again, arms=range(3)).to_frame(), frame)


def test_a_round_that_an_agent_sat_out_is_exported_as_a_missed_one(here):
    class Idle(sb.BanditAgent):
        def choose(self):
            super().choose()
            self.action = -1 if self.model.round == 2 else self.action

        def learn(self):
            if self.action >= 0:
                super().learn()

    result = sb.simulate(
        None, sb.Bernoulli([0.6, 0.4]), sb.UCB(), rounds=3, runs=1, agent_class=Idle
    )
    result.history().export("plays.csv")
    assert sb.read_recording("plays.csv").to_frame()["round"].tolist() == [1, 3]


def test_a_row_that_starts_with_a_hash_is_not_lost_unasked(here):
    rows = "player,t,arm\nx,1,A\n{}\nx,3,B\n"
    for comment in ("# y,1,B", "#x,2,B"):
        assert "2 choices" in repr(sb.read_recording(write("r.csv", rows.format(comment))))
    with pytest.raises(sb.InputError, match=r"row 3 .* could be a comment or a row"):
        sb.read_recording(write("r.csv", rows.format("#y,1,B")))


def test_a_column_with_thousands_of_values_is_not_taken_for_arms():
    moves = pd.DataFrame(
        {
            "t": [*range(1000)] * 2,
            "player": [1] * 1000 + [2] * 1000,
            "arm": range(2000),
            "reward": 1,
        }
    )
    with pytest.raises(sb.InputError, match="2,000 different values; name the right one"):
        sb.ties(moves)
    with pytest.raises(sb.InputError, match="2,000 arms is past the limit of 200"):
        sb.ties(moves, arms=range(2000))


def test_a_crowd_is_listed_in_pairs_only_if_all_watch_all():
    crowd = pd.DataFrame({"game": 1, "player": range(2002), "arm": ["A", "B"] * 1001, "reward": 1})
    recording = sb.read_recording(crowd)
    assert recording.log_likelihood("chance", 0) == pytest.approx(-0.693147)
    with pytest.raises(sb.InputError, match="2,002 players who all see one another is past"):
        sb.fit(recording, "conformist")
    with pytest.raises(sb.InputError, match="2,002 players in one game is past"):
        sb.ties(recording)


def test_a_stored_study_plays_again_on_the_readings_that_its_version_guessed():
    result = sb.load(ROOT / "tests/fixtures/result-2-guessed-plays")
    names = result.runs()["condition"].unique()
    actions = {name: "".join(map(str, result.history(name).actions.ravel())) for name in names}
    assert actions == (
        dict.fromkeys(["others", "numbered", "words", "moved", "wide"], "110")
        | dict.fromkeys(["gap", "session", "ids", "turn", "hashed"], "011")
        | {"ones": "111", "avg": "012", "mit": "012"}
    )
