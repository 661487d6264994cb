from socialbandits.results.base import BaseResult
from socialbandits.results.report import style
from socialbandits.results.report.picture import Picture


class Coins(BaseResult):
    _summary = "coins"

    def _overview(self):
        yield self.summary()

    def _pictures(self):
        figure, (ax,) = style.panels(1)
        ax.plot(self.summary()["heads"])
        yield Picture("heads", "Heads", figure)
