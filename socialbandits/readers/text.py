"""Files as bytes and as text."""

import gzip
import io
import re
import zlib
from pathlib import Path

from bs4.dammit import UnicodeDammit

from socialbandits.core.input_files import InputFile, read_file
from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError, require

_BLOCK = 64 * 2**20
_MEMORY_PER_BYTE = 8  # the text, its cells and the edges are all held at once
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def read_bytes(path: Path) -> bytes:
    return unpacked(read_file(path))


def unpacked(file: InputFile) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        data = _gunzip(file.data) if file.data.startswith(b"\x1f\x8b") else file.data
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip file is cut off or damaged; fetch it again") from None
    check_size(len(data))
    require(data and not data.isspace(), "the file is empty")
    return data


def check_size(size: int) -> None:
    check_limit("unpacked bytes", size)
    if size > 2**20:
        check_memory(size * _MEMORY_PER_BYTE, "reading the file", "use a smaller one")


def _gunzip(packed: bytes) -> bytes:
    blocks: list[bytes] = []
    with gzip.open(io.BytesIO(packed)) as file:
        while block := file.read(_BLOCK):
            check_size(len(blocks) * _BLOCK + len(block))
            blocks.append(block)
    return b"".join(blocks)


def decode(data: bytes) -> str:
    """Text with plain line ends, from UTF-8, Windows-1252, or UTF-16 with its mark."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    require(
        "\0" not in text and not _CONTROL.search(text, 0, 100_000),
        "this is not a text file; save it as CSV or plain text in UTF-8",
    )
    require(text and not text.isspace(), "the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
