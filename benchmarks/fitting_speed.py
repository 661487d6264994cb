"""The speed and reach of a fit, for docs/findings/speed.md.

python benchmarks/fitting_speed.py DATA [PYTHON]

DATA is a folder with choices.csv and fits.csv of Toyokawa, Whalen and Laland (2019). PYTHON is an
interpreter that has cpm-toolbox; without it, that row is left out.
"""

import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from manual import publish, table
from scipy.special import expit

import socialbandits as sb
from socialbandits.analyses.fitting.candidates import candidates_of
from socialbandits.analyses.fitting.estimates import estimate
from socialbandits.analyses.fitting.likelihood import Likelihood
from socialbandits.analyses.fitting.people import problems_of
from socialbandits.analyses.fitting.requirements import unit_of

COLUMNS = "player=person,game=room,arm=machine,reward=result"


def round_by_round(turns, points):
    """The model as it is usually written, with all of an optimiser's points in one array."""
    alpha, beta, epsilon, theta, s0, s1 = points.T[:, :, None]
    q, total, inputs = np.zeros((len(points), 3)), np.zeros(len(points)), turns.inputs
    for turn, (arm, reward) in enumerate(zip(turns.arm, turns.reward, strict=True)):
        t = inputs["t"][turn]
        scores = (beta + epsilon * t / 70) * q
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        if t > 1 and inputs["degree"][turn]:
            sigma, pull = expit(s0 + s1 * t / 70), (inputs["watched_last"][turn] + 0.1) ** theta
            chances = (1 - sigma) * chances + sigma * pull / pull.sum(axis=1, keepdims=True)
        total += np.log(np.maximum(chances[:, arm], 1e-300))
        moved = slice(arm, arm + 1) if turn else slice(None)
        q[:, moved] += alpha * (reward - q[:, moved])
    return total


def all_rounds_at_once(turns, points):
    """Rewritten for this one model: Q is a weighted sum of past rewards, so no loop is left."""
    alpha, beta, epsilon, theta, s0, s1 = points.T[:, :, None, None]
    rounds = np.arange(len(turns.arm))
    t, crowd = turns.inputs["t"][rounds, None], turns.inputs["watched_last"][rounds]
    moved = (turns.arm[:, None] == np.arange(3)) | (rounds == 0)[:, None]
    moves = moved.cumsum(axis=0)
    paid = np.zeros((moves.max(), 3))  # each arm's rewards, in order
    paid[moves[moved] - 1, np.nonzero(moved)[1]] = turns.reward[np.nonzero(moved)[0]]
    ages = np.arange(len(paid) + 1)[:, None] - np.arange(len(paid))
    decay = np.c_[np.zeros(len(points)), alpha[:, 0] * (1 - alpha[:, 0]) ** np.arange(len(paid))]
    q = (decay[:, ages.clip(0)] @ paid)[:, moves - moved, np.arange(3)]
    scores, pull = (beta + epsilon * t / 70) * q, (crowd + 0.1) ** theta
    own = np.exp(scores - scores.max(axis=2, keepdims=True))
    sigma = expit(s0 + s1 * t / 70) * (t > 1) * (turns.inputs["degree"][0] > 0)
    chances = (1 - sigma) * own / own.sum(axis=2, keepdims=True)
    chances += sigma * pull / pull.sum(axis=2, keepdims=True)
    return np.log(np.maximum(chances[:, rounds, turns.arm], 1e-300)).sum(axis=1)


class InNumPy(Likelihood):
    """Only the likelihood is swapped. The optimiser and the starts stay as they are."""

    def __init__(self, compiled, function):
        vars(self).update(vars(compiled), function=function)

    def of(self, turns):
        ours, points = super().of(turns), np.array([[0.3, 1, 2, 1.5, -1, 1], [1, 0.2, 1, -2, 1, 3]])
        assert np.allclose(self.function(turns, points), ours(points), rtol=1e-9)
        return lambda points: self.function(turns, points)


def timed(likelihood, problems, starts=None):
    began = perf_counter()
    found = [estimate(likelihood, each, starts, None, False).log_likelihood for each in problems]
    return perf_counter() - began, np.array(found)


def likelihood_of(kind, problems, bounds):
    (candidate,), _ = candidates_of([kind], {}, bounds)
    return Likelihood(candidate, problems[0].turns)


def beside_cpm(python, problems):
    """A lone Q-learner, from one start for each person."""
    seconds, ours = timed(likelihood_of("q-learner", problems, {}), problems, starts=1)
    choices = pd.concat(
        pd.DataFrame({"ppt": n, "observed": each.turns.arm, "reward": each.turns.reward})
        for n, each in enumerate(problems)
    )
    with TemporaryDirectory() as folder:
        choices.to_csv(path := Path(folder, "choices.csv"), index=False)
        command = [python, str(Path(__file__).with_name("fitting_in_cpm.py")), str(path)]
        version, theirs, total = subprocess.check_output(command, text=True).split()[-3:]
    return (
        f"With `q-learner` and one start, the same people take {seconds:.2f} s. cpm-toolbox "
        f"{version} takes {float(theirs):.0f} s, which is {float(theirs) / seconds:.0f} times as "
        f"long. The log-likelihoods sum to {ours.sum():,.1f} here and {float(total):,.1f} there."
    )


def of_people(games, labels):
    problems = dict(zip((each.label for each in games.people), problems_of(games, 0), strict=True))
    return [problems[label] for label in labels]


def main(data, python=None):
    recording = sb.read_recording(Path(data, "choices.csv"), columns=COLUMNS, reward_scale=100)
    authors = pd.read_csv(Path(data, "fits.csv")).set_index("person")["log_likelihood"]
    games, candidates = recording._games, candidates_of(["toyokawa-fitted"], {}, {})[0]
    problems = of_people(games.in_units_of(unit_of(games, candidates)), authors.index)
    compiled = likelihood_of("toyokawa-fitted", problems, {})
    ways = {
        "compiled, as `fit` does it": compiled,
        "NumPy, round by round": InNumPy(compiled, round_by_round),
        "NumPy, rewritten to do all rounds at once": InNumPy(compiled, all_rounds_at_once),
    }
    found = {name: timed(likelihood, problems) for name, likelihood in ways.items()}
    ours = next(iter(found.values()))[0]
    rows = [
        [
            name,
            f"{seconds:,.1f}",
            f"{seconds / ours:.1f}×",
            f"{(best >= authors).sum()} of {len(best)}",
        ]
        for name, (seconds, best) in found.items()
    ]
    text = table(["likelihood", "seconds", "ratio", "at least as likely as the authors’ fit"], rows)
    growth = [timed(compiled, problems * times)[0] / ours for times in (2, 4)]
    text += "\nTwice and four times as many people take {:.2f} and {:.2f} times as long.".format(
        *growth
    )
    text += f"\n{beside_cpm(python, of_people(games, authors.index))}" if python else ""
    print(text)
    publish("fitting", text.replace("-7", "−7").replace("-9", "−9"))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sb.Notice)
    main(*sys.argv[1:])
