"""Each run's value of every measure, with what is known of the runs that could have been."""

import numpy as np

from socialbandits.stats.intervals import Sample
from socialbandits.study.measures import all_columns, all_measures
from socialbandits.study.measures.outcome import Outcome
from socialbandits.study.measures.regret import locked_in
from socialbandits.study.measures.user_defined import own_sample

Samples = dict[str, Sample]


def samples_of_groups(outcome: Outcome, groups: np.ndarray) -> Samples:
    """Return the measures that some groups have on their own."""
    samples = {"regret": outcome.regret(groups)}
    if (learners := groups & outcome.learning).any() and not outcome.stopped_early:
        samples["locked_in"] = Sample(locked_in(outcome, learners), is_share=True)
    samples["regret_per_play"] = outcome.regret_per_play(groups)
    at_risk = outcome.share_at_risk(groups)
    for measure in all_measures():
        if measure.applies_to(outcome.condition):
            for name, values in measure.of_groups(outcome, groups).items():
                samples[name] = measure.columns[name].sample(values, at_risk)
                # Those who could lock in could also find their way out at the very end.
                if at_risk and (latest := measure.columns[name].latest):
                    samples[name] = samples[name].allowing(latest(outcome.condition))
    return samples


def samples_of_whole(outcome: Outcome) -> Samples:
    """Return those that describe a whole condition."""
    samples, columns = {"compared_regret": outcome.compared_regret()}, all_columns()
    for name, values in outcome.named("run/").items():
        if name != "rounds_played" or outcome.stopped_early:  # or else it is no news
            sample, latest = columns[name].sample(values), columns[name].latest
            # If some runs never get there, others may only just do so.
            if latest and np.isnan(values).any():
                sample = sample.allowing(latest(outcome.condition))
            samples[name] = sample
    numbers = (name for name, values in outcome.named("own/").items() if values.ndim == 1)
    return samples | {name: own_sample(outcome, name) for name in numbers}
