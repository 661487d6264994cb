"""Fits a lone Q-learner with cpm-toolbox. fitting_speed.py runs this in another environment."""

import sys
from time import perf_counter

import cpm
import numpy as np
import pandas as pd
from cpm.generators import Parameters, Value, Wrapper
from cpm.optimisation import FminBound


def q_learner(parameters, trial):
    values, arm = np.array(parameters.values, float), int(trial.observed)
    odds = np.exp(float(parameters.beta) * (values - values.max()))
    values[arm] += float(parameters.alpha) * (trial.reward - values[arm])
    return {"values": values, "dependent": np.array([odds[arm] / odds.sum()])}


def depth(predicted, **_):
    return -np.log(np.maximum(predicted, 1e-300)).sum()


if __name__ == "__main__":
    choices = pd.read_csv(sys.argv[1])
    parameters = Parameters(
        alpha=Value(0.2, lower=0, upper=1, prior="uniform"),
        beta=Value(6.0, lower=0.001, upper=50, prior="uniform"),
        values=np.zeros(3),
    )
    model = Wrapper(q_learner, choices[choices["ppt"] == 0], parameters)
    how = {"minimisation": depth, "approx_grad": True, "hessian": "finite_differences"}
    fit = FminBound(model, choices.groupby("ppt"), [[0.2, 6.0]], ppt_identifier="ppt", **how)
    began = perf_counter()
    fit.optimise(display=False)
    print(cpm.__version__, perf_counter() - began, -sum(each["fun"] for each in fit.fit))
