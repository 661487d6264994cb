import json
from dataclasses import dataclass

import pytest

import socialbandits as sb
from tests.helpers import net, played

MEANS, NAMES = [0.6, 0.5, 0.3], ["left", "middle", "right"]
POLICIES = [policy() for policy in sb.Policy.kinds().values() if not policy.scripted]
POLICIES = [policy for policy in POLICIES if policy.kind != "zollman"]  # it takes two arms


@pytest.mark.parametrize(
    "policy",
    [*POLICIES, sb.AlphaOptimal(0.5), sb.Replay(actions=[2, 0] * 40)],
    ids=lambda p: p.kind,
)
def test_it_chooses_as_a_simulated_agent_does_even_if_saved_every_round(policy):
    history = played(net("loop", 5), sb.Beta(MEANS), policy, rounds=80, seed=4, run=9)
    learner = sb.Learner(policy, NAMES, seed=4, run=9, agent=2, means=MEANS)
    for actions, rewards in zip(history.actions, history.rewards, strict=True):
        assert learner.choose() == NAMES[actions[2]]
        learner.update(NAMES[actions[2]], rewards[2])
        learner.observe([NAMES[arm] for arm in actions[[1, 3]]], rewards[[1, 3]])
        learner = sb.Learner.from_json(learner.to_json())


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda learner: learner.update("lfet", 1), 'did you mean "left"'),
        (lambda learner: learner.update("left", float("nan")), "should lie in"),
        (lambda learner: learner.observe(["left", "left"]), "one for each neighbour"),
        (lambda learner: learner.observe("left"), "already observed"),
        (lambda learner: sb.Learner.from_json(learner.to_json()[:-9]), "not the output"),
        (lambda learner: sb.Learner.from_json(learner.to_json(), sb.UCB()), "pass that one"),
    ],
)
def test_misuse_is_refused_and_leaves_no_trace(misuse, message):
    learner = sb.Learner(sb.TargetUCB(), NAMES)
    learner.update("left", 1)
    learner.observe("right")
    before = learner.to_json()
    with pytest.raises(sb.InputError, match=message):
        misuse(learner)
    assert learner.to_json() == before


class Echo(sb.Policy):
    """Plays what it saw in the last round, and the last arm if it saw nothing."""

    opening = False

    def score(self, watched_last, arm):
        return watched_last + 0.1 * arm


def test_a_skipped_observe_leaves_no_stale_sight():
    learner = sb.Learner(Echo(), NAMES)
    learner.update(learner.choose(), 1)
    learner.observe(["left"])
    assert learner.choose() == "left"
    learner.update("left", 1)
    assert learner.choose() == "right"
    assert json.loads(learner.to_json())["state"]["watched"] == [1, 0, 0]


@pytest.mark.parametrize("order", ["choose update observe", "update observe"])
@pytest.mark.parametrize("saving", [False, True])
def test_the_last_rounds_observation_is_used_with_or_without_a_choice(order, saving):
    learner = sb.Learner(Echo(), NAMES)
    for seen in ("left", "middle", "left", None):
        for call in order.split():
            if call != "observe" or seen:
                getattr(learner, call)(
                    *{"choose": (), "update": ("left", 1), "observe": (seen,)}[call]
                )
            learner = sb.Learner.from_json(learner.to_json(), Echo()) if saving else learner
        assert sb.Learner.from_json(learner.to_json(), Echo()).choose() == (seen or "right")


@pytest.mark.parametrize("rounds", [0, 1])
def test_observing_before_the_update_is_refused(rounds):
    learner = sb.Learner(Echo(), NAMES)
    if rounds:
        learner.update("left", 1)
        learner.choose()
    with pytest.raises(sb.InputError, match="choose, update, then observe"):
        learner.observe(["left"])


def test_a_learner_saved_between_observe_and_update_opens_with_a_notice():
    saved = json.loads(sb.Learner(Echo(), NAMES).to_json()) | {"is_early": True, "observed": 1}
    saved["state"] |= {"watched": [1, 0, 0], "watched_last": [1, 0, 0], "neighbours": 1}
    with pytest.warns(sb.Notice, match="between observe and update"):
        assert sb.Learner.from_json(json.dumps(saved), Echo()).choose() == "left"


@pytest.mark.parametrize(("watched", "observed", "arm"), [(2, 2, "left"), (1, 2, "right")])
def test_format_1_keeps_a_sight_from_the_last_round_and_drops_an_older(watched, observed, arm):
    saved = json.loads(sb.Learner(Echo(), NAMES).to_json())
    del saved["is_early"], saved["choice"]
    saved["state"] |= {
        "t": 3,
        "watched": [watched, 0, 0],
        "watched_last": [1, 0, 0],
        "neighbours": 1,
    }
    text = json.dumps(saved | {"format_version": 1, "observed": observed})
    assert sb.Learner.from_json(text, Echo()).choose() == arm


@dataclass(frozen=True)
class Scripted(sb.Policy):
    script: tuple[int, ...] = (2, 1, 0)
    opening = False

    def choose(self, t):
        return 2 - self.script[t - 1]


def test_a_policy_with_a_field_named_script_is_restored_as_itself():
    learner = sb.Learner(Scripted(), NAMES)
    learner.update(learner.choose(), 1)
    assert sb.Learner.from_json(learner.to_json(), Scripted()).choose() == "middle"
    with pytest.raises(sb.InputError, match="pass your Scripted"):
        sb.Learner.from_json(learner.to_json())
    as_first_saved = json.loads(learner.to_json()) | {
        "policy": {"kind": "replay", "actions": [2, 1, 0]}
    }
    assert sb.Learner.from_json(json.dumps(as_first_saved), Scripted()).choose() == "middle"


def test_a_parameter_from_a_plain_init_must_match():
    class Plain(Echo):
        def __init__(self, rate):
            self.rate = rate

    saved = sb.Learner(Plain(0.1), NAMES).to_json()
    assert sb.Learner.from_json(saved, Plain(0.1)).to_json() == saved
    with pytest.raises(sb.InputError, match="pass that one"):
        sb.Learner.from_json(saved, Plain(0.2))


def test_asking_again_changes_nothing_even_if_choosing_writes_to_memory():
    class Cycling(sb.Policy):
        opening, slots = False, 1

        def choose(self, memory):
            memory[0] += 1
            return memory[0] % 3

    learner = sb.Learner(Cycling(), 3)
    for expected in (1, 2, 0, 1):
        assert learner.choose() == learner.choose() == expected
        learner = sb.Learner.from_json(learner.to_json(), Cycling())
        learner.update(expected, 1)
