"""The file with a row for each run and agent, which is written and read in pieces."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialbandits.errors import InputError, require

AGENTS = "agents.parquet"


def write_agents(path: Path, pieces: Iterator[pd.DataFrame]) -> None:
    """Write the pieces of the table as one Parquet file."""
    tables = (pa.Table.from_pandas(piece, preserve_index=False) for piece in pieces)
    first = next(tables)
    # With pandas 2, swept text that the first condition lacks comes with no type.
    fields = [f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in first.schema]
    schema = pa.schema(fields, first.schema.metadata)
    with pq.ParquetWriter(path, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def read_agents(path: Path, digest: str | None) -> Iterator[pd.DataFrame]:
    """Yield the table in pieces, if the file still has this checksum.

    It is read long after the other tables, and by then may be another study's.
    """
    changed = (
        f"{path} has been replaced, moved or damaged, so it no longer holds this result's agents. "
        "Load the folder again to see what it holds now, or run the scenario into a new one"
    )
    try:
        with path.open("rb") as file:
            require(hashlib.file_digest(file, "sha256").hexdigest() == digest, changed)
            yield from (batch.to_pandas() for batch in pq.ParquetFile(file).iter_batches(250_000))
    except (OSError, pa.ArrowException):
        raise InputError(changed) from None
