from socialbandits.options import Running
from socialbandits.running.options import Options

from .analysis import Tossing


def coins(*, seed: int = 0, how: Running | None = None):
    """Toss coins."""
    how = how or Running()
    with how.into("coins") as out:
        print(Tossing(seed, Options(None, how.workers, how.cluster)).run(out, how.overwrite))
