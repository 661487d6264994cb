"""Why an agent will play as it does: its counts, each term of its score, and the winner."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from math import isnan, nan, sqrt
from typing import Any, NamedTuple

from socialbandits.model.agent import BanditAgent
from socialbandits.policies.baselines import KLUCB, EpsilonGreedy, QLearner, Thompson
from socialbandits.policies.copying import Conformist, GreedyFollower
from socialbandits.policies.guarded_ucb import GuardedTargetUCB
from socialbandits.policies.toyokawa import FittedToyokawa, Toyokawa
from socialbandits.policies.ucb import (
    UCB,
    PooledUCB,
    TargetUCB,
    estimation_optimism,
    target_optimism,
)
from socialbandits.scenario.wording import in_words
from socialbandits.world.hook_inputs import INPUTS, STATING
from socialbandits.world.hooks import inputs_of
from socialbandits.world.mind import Mind
from socialbandits.world.policy import states_probabilities


class Term(NamedTuple):
    """Holds one column of the table of reasons."""

    name: str
    meaning: str
    values: Sequence[float]  # for each arm that the agent knows of
    is_count: bool = False


def _copies_or_not(copies: bool) -> str:
    """Return the words for a copier's score, in a round in which it copies or does not."""
    source = "the logarithm of the crowd’s pull, since it copies" if copies else "its scaled Q"
    return f"A random draw added to {source} this round"


_AS_SEEN = "as it saw them, and by their edges’ weights if any"

# What the score is, given what `prepare` has returned. A subclass may score in another way.
_SCORES: dict[type, Callable[[float], str]] = {
    TargetUCB: lambda _: "m + estimation × target",
    UCB: lambda _: "m + estimation",
    PooledUCB: lambda _: "pooled m + sqrt(C · ln t / pooled N)",
    KLUCB: lambda _: "The highest mean q with N · kl(m, q) ≤ ln t",
    Thompson: lambda _: "This round’s draw from its Beta posterior",
    GreedyFollower: lambda _: f"The neighbours’ plays of the arm, {_AS_SEEN}",
    EpsilonGreedy: lambda explores: (
        "0 for all, since it explores this round"
        if explores
        else "m, since it does not explore this round"
    ),
    Conformist: lambda copies: _copies_or_not(bool(copies)),
    Toyokawa: lambda precision: _copies_or_not(precision < 0),
    GuardedTargetUCB: lambda trust: (
        f"Its estimate, raised where the neighbours favour the arm, by its trust in them of "
        f"{trust:.2f}; now and then a Thompson draw lifts it"
    ),
}
_WITH_Q = (QLearner, Conformist, Toyokawa, FittedToyokawa)


def reasons(agent: BanditAgent, round_: int) -> dict[str, Any]:
    """Return the arm that an agent will play in the open round, with a table of why.

    Everything is tried on copies, so the agent is left as it was.
    """
    mind, policy = agent.mind, agent.policy
    if not agent._place.is_playing:
        why = "It rests." if agent._place.is_present else "It is not there."
        return {"round": round_, "arm": None, "why": why, "terms": [], "rows": []}
    arm = mind.preview().choose()
    is_trying = policy.opening and 0 in mind.plays[: mind.arms]
    terms = [*_counts(mind), *(() if is_trying else _terms(mind))]
    if is_trying:
        why = "It tries each arm that it knows of once."
    elif policy._decides_by() == "score":
        scores = terms[-1].values
        tie = ", in a tie that is broken at random" if list(scores).count(scores[arm]) > 1 else ""
        why = f"It has the highest score{tie}."
    elif policy._decides_by() in STATING:
        why = "It was drawn by these chances."
    else:
        why = "It follows a script." if policy.scripted else "Its policy picks an arm outright."
    return {
        "round": round_,
        "arm": arm,
        "why": why,
        "terms": [{"name": each.name, "meaning": each.meaning} for each in terms],
        "rows": [[_cell(each, known) for each in terms] for known in range(mind.arms)],
    }


def policy_in_words(agent: BanditAgent) -> str:
    """Return an agent's policy in words, with the first line of its docstring."""
    owner = type(agent.policy)
    summary = inspect.cleandoc(owner.__doc__ or "").partition("\n")[0]
    return (
        f"{in_words(agent.policy)}. {'' if summary.startswith(owner.__name__ + '(') else summary}"
    )


def _cell(term: Term, arm: int) -> str:
    """Return a term's value for one arm as text."""
    value = term.values[arm]
    if isnan(value):
        return "–"
    if term.is_count:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value:.4f}" if 0.01 <= abs(value) < 1e5 or not value else f"{value:.3g}"


def _counts(mind: Mind) -> Iterator[Term]:
    """Yield the columns of an agent's own plays, its neighbours' plays and its mean rewards."""
    yield Term("N", "Its own plays", mind.plays, is_count=True)
    if "actions" in mind.policy.sees():
        target = [each / mind.degree if mind.degree else nan for each in mind.watched]
        yield Term("Ñ", "The mean of its neighbours’ plays, as it saw them", target, is_count=True)
    means = [mean if plays else nan for mean, plays in zip(mind.mean, mind.plays, strict=True)]
    yield Term("m", "Its own mean reward", means)


def _terms(mind: Mind) -> Iterator[Term]:
    """Yield the columns that go into its policy's decision, with any score last."""
    policy: Any = mind.policy
    owner, decides = type(policy), policy._decides_by()
    if "watched_last" in inputs_of(owner, decides):
        meaning = f"Neighbours on the arm at its latest look, {_AS_SEEN}"
        yield Term("last", meaning, mind.watched_last, is_count=True)
    if owner in _WITH_Q:
        yield Term("Q", "Its running estimate of the reward", mind.memory)
    if owner in (TargetUCB, UCB):
        yield from _optimisms(mind, policy.c, follows=owner is TargetUCB)
    if "rewards" in policy.sees():
        yield from _pooled(mind)
    if decides != "choose" and states_probabilities(owner):
        yield Term("chance", "Of playing the arm, before this round’s draw", _chances(mind))
    if decides == "score":
        trial = mind.preview()
        # The follower's own score is in whole ticks of weight, which rank the arms alike.
        scores = mind.watched[: mind.arms] if owner is GreedyFollower else trial.scores()
        asked = [name for name in inputs_of(owner, "score") if name in INPUTS]
        unknown = f"What {owner.__name__}.score makes of {', '.join(asked) or 'the arm'}"
        yield Term("score", _SCORES[owner](trial.prepared) if owner in _SCORES else unknown, scores)


def _optimisms(mind: Mind, c: float, follows: bool) -> Iterator[Term]:
    """Yield the column of UCB's bonus and, if it `follows`, that of the target's optimism."""
    plays = mind.plays[: mind.arms]
    estimation = [sqrt(estimation_optimism(c, mind.log_t, each)) for each in plays]
    yield Term("estimation", "Optimism, sqrt(C · ln t / N)", estimation)
    if follows:
        counts = zip(plays, mind.in_ticks("watched"), strict=False)
        target = [sqrt(target_optimism(*each, mind.in_ticks("degree"))) for each in counts]
        formula = "sqrt(max(0, (Ñ − N) / Ñ))" if mind.degree else "1, since it watches nobody"
        yield Term("target", f"Optimism, {formula}", target)


def _pooled(mind: Mind) -> Iterator[Term]:
    """Yield the columns of its own and its neighbours' plays and mean rewards together."""
    plays = [own + seen for own, seen in zip(mind.plays, mind.watched, strict=True)]
    wins = [own + seen for own, seen in zip(mind.wins, mind.watched_wins, strict=True)]
    yield Term("pooled N", "Its own and its neighbours’ plays together", plays, is_count=True)
    means = [won / count if count else nan for won, count in zip(wins, plays, strict=True)]
    yield Term("pooled m", "The mean reward of those", means)


def _chances(mind: Mind) -> list[float]:
    """Return each arm's chance of being played, worked out on a copy of the mind."""
    trial = mind.preview()
    if hasattr(mind.policy, "prepare") and mind.policy._prepares:
        trial.prepare()
    return trial.probabilities()
