"""Unpacks a file's bytes from gzip or zip, and decodes them as text."""

import gzip
import io
import re
import zipfile
import zlib
from functools import cached_property

from bs4.dammit import UnicodeDammit

from socialbandits.core.limits import check_limit, check_memory
from socialbandits.errors import InputError, require

ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
HEAD_BYTES = 50_000
_BLOCK = 64 * 2**20
_MEMORY_PER_BYTE = 8  # the text, its cells and the edges are all held at once
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
# The last takes any bytes, so no detector that happens to be installed is ever asked.
_ENCODINGS = ["utf-8", "windows-1252", "iso-8859-1"]


class FileContent:
    """What a file holds once it is unpacked, and all that was assumed in reading it."""

    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        """Unpack the bytes, or raise `InputError` if they are damaged, empty or too many."""
        self.encoding = encoding
        self.notices: list[str] = []
        self.member = ""  # the file that was taken from a zip
        self.data = _gunzip(data) if data.startswith(GZIP) else data
        if self.data.startswith(ZIP):
            self._unzip()
        _check_size(len(self.data))
        require(self.data and not self.data.isspace(), "the file is empty")

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """Return the text, with Unix line ends, and the encoding in which it was read."""
        if encoding := self.encoding:
            try:
                text = self.data.decode(encoding).removeprefix("\ufeff")
            except (LookupError, UnicodeError) as error:
                raise InputError(f'cannot read it as "{encoding}": {error}') from None
        else:
            found = UnicodeDammit(self.data, user_encodings=_ENCODINGS)
            text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, encoding

    @cached_property
    def text(self) -> str:
        """Return the text, or raise `InputError` if the file is binary or empty."""
        text, encoding = self.decoded
        if not self.encoding and encoding != "utf-8":
            self.notices.append(
                f"this is not UTF-8, and was read as {encoding}; "
                "if accents look wrong, save it as UTF-8, or set encoding for a table"
            )
        require(
            "\0" not in text and not _CONTROL.search(text, 0, 100_000),
            "this is not a text file; save it as CSV or plain text in UTF-8, or set encoding",
        )
        require(text and not text.isspace(), "the file is empty")
        return text

    @cached_property
    def head(self) -> tuple[str, int]:
        """Return a long UTF-8 file's first lines and where they end; or all the text, and 0."""
        cut = self.data.find(b"\n", HEAD_BYTES) + 1
        if cut and not self.encoding and b"\0" not in self.data:
            head = FileContent(self.data[:cut])
            if head.text and not head.notices:
                return head.text, cut
        return self.text, 0

    def _unzip(self) -> None:
        """Replace `data` by the main file in the zip. A workbook is left as it is."""
        try:
            archive = zipfile.ZipFile(io.BytesIO(self.data))
            _check_size(sum(part.file_size for part in archive.infolist()))
            if "[Content_Types].xml" not in archive.namelist():
                self.member = _main_file(archive.namelist())
                self.data = archive.read(self.member)
                self.notices.append(f'read "{self.member}" from the zip')
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(
                f"this is not a whole zip or .xlsx file ({error}); fetch or save it again"
            ) from None


def _main_file(names: list[str]) -> str:
    """Return the name of the data file in a zip, or raise `InputError` if that is unclear."""
    require("mimetype" not in names, "this is an OpenDocument file; save it as .xlsx or CSV")
    aside = re.compile(r"/$|^__MACOSX|(^|/)(\.|readme|licen[cs]e)", re.IGNORECASE)
    files = [name for name in names if not aside.search(name)]
    graphs = [
        name for name in files if name.endswith((".gml", ".graphml", ".gexf", ".net", ".mtx"))
    ]
    require(
        len(graphs or files) == 1,
        f"the zip holds {', '.join(names[:8])}; unzip it, and give the one to read",
    )
    return (graphs or files)[0]


def _check_size(size: int) -> None:
    """Raise `InputError` if a file of so many bytes is too large to read."""
    check_limit("unpacked bytes", size)
    if size > 2**20:
        check_memory(size * _MEMORY_PER_BYTE, "reading the file", "use a smaller one")


def _gunzip(packed: bytes) -> bytes:
    """Return the unpacked bytes of a gzip file, or raise `InputError` if it is damaged or huge."""
    blocks: list[bytes] = []
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            while block := file.read(_BLOCK):
                _check_size(len(blocks) * _BLOCK + len(block))
                blocks.append(block)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        fault = "cut off" if isinstance(error, EOFError) else "damaged"
        raise InputError(f"the gzip file is {fault}; fetch it again") from None
    return b"".join(blocks)
