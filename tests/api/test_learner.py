import pytest

import socialbandits as sb
from tests.helpers import net, played

MEANS, NAMES = [0.6, 0.5, 0.3], ["left", "middle", "right"]
POLICIES = [policy() for policy in sb.Policy.kinds().values() if not policy.scripted]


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
    learner.observe("right")
    before = learner.to_json()
    with pytest.raises(sb.InputError, match=message):
        misuse(learner)
    assert learner.to_json() == before
