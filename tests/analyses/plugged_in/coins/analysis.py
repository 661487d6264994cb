from typing import NamedTuple

import pandas as pd

from socialbandits.core.randomness import fold, uniform
from socialbandits.results.analysis import Analysis
from socialbandits.results.claims import work_identified_by
from socialbandits.results.contents import Contents
from socialbandits.results.report.page import figure_section

from .result import Coins


class Tossed(NamedTuple):
    heads: int


def toss(seed, coin):
    return Tossed(sum(bool(uniform(fold(fold(seed, coin), n)) < 0.5) for n in range(100)))


class Tossing(Analysis):
    def __init__(self, seed, options):
        super().__init__(options)
        self.seed = seed

    def describe_work(self):
        return work_identified_by(("coins", self.seed), ["coins.csv"])

    def compute(self, runner):
        table = pd.DataFrame(runner.map(toss, self.seed, range(8), saved_as=Tossed))
        self.say("the coins are taken to be fair")
        return Coins(Contents("Coins", self.notices, {"coins": table}), self)

    def sections(self, result, place):
        return [figure_section(each, place, {}) for each in result._pictures()]
