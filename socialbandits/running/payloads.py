"""A condition packed for another process. Its graph and classes travel with it."""

import io
from functools import lru_cache
from typing import Any

import cloudpickle

from socialbandits import __version__
from socialbandits.core.input_files import InputFile
from socialbandits.errors import require
from socialbandits.scenario.study import Condition
from socialbandits.study.measures.outcome import Chunk
from socialbandits.study.simulation.chunk import Engine
from socialbandits.study.simulation.plan import Task


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, InputFile):  # what was read from it travels already
            return InputFile, (value.name, b""), {"digest": value.digest}
        return super().reducer_override(value)


def pack(condition: Condition) -> bytes:
    """The version is packed apart, so that a worker with another one can still read it."""
    packed = io.BytesIO()
    _Packer(packed).dump(condition)
    return cloudpickle.dumps((__version__, packed.getvalue()))


@lru_cache(maxsize=2)
def _unpack(parcel: bytes) -> Condition:
    sender, packed = cloudpickle.loads(parcel)
    require(
        sender == __version__,
        f"a worker has socialbandits {__version__}; install {sender} there too",
    )
    return cloudpickle.loads(packed)


def play_parcel(parcel: bytes, runs: range, engine: Engine) -> Chunk:
    return Task(_unpack(parcel), runs, engine).play()
