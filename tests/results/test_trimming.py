"""A table's copy has the used columns where they were, and nothing else."""

import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from socialbandits.core.input_files import UsedColumns
from socialbandits.readers import trimming
from socialbandits.readers.tables import split
from socialbandits.readers.trimming import Trim, trimmed
from tests.helpers import unpacked, workbook, zipped

TABLE, KEPT = b"a,email,b\n1,x@y.org,2\n", b"a,,b\n1,,2\n"


def only(*columns, separator=",", encoding=None, **more):
    return Trim(UsedColumns({"": frozenset(columns)}, separator, encoding), **more)


@pytest.mark.parametrize(
    ("trim", "text", "expected"),
    [
        (only(0, 2), 'a,"x, ""y""\nz","b,c"\n1,2,3,4\n', 'a,,"b,c"\n1,,3,\n'),
        (only(1), '"","a"\n"1",NA\n', '"","a"\n"",NA\n'),
        (only(0, 2), 'a,5" nail,b\nc,"stray,d\n', "a,,b\nc,,d\n"),
        (only(1, separator=";"), "# by Ana\n#N/A;1,5\n#7;2\n", "#\n;1,5\n#\n"),
        (only(1, 2, separator=" "), 'Ana  1 "b c"\t9 # a remark\n', '"" 1 "b c" "" "" "" ""\n'),
        (
            only(0, 1, separator=" ", is_graph=True),
            "% sym\n% 1 2 2\n1 2 5\n",
            '% sym\n% 1 2 2\n1 2 ""\n',
        ),
        (only(0, 1, separator=" ", is_graph=True), "3 3 1\n1 2 5\n", '3 3 1\n1 2 ""\n'),
        (only(0, 1, is_graph=True), "# directed\n#a,#b,c\nd,e,f\n", "# directed\n#a,#b,\nd,e,\n"),
        (only(0, 1, 2, separator=" "), "a b {'by': 'Ana', 'weight': 2}\n", "a b {'weight': 2}\n"),
        (only(0, keeps_shape=True), "a,age,name\nb,31,\n", "a,x,x\nb,1,\n"),
    ],
)
def test_other_cells_are_emptied(trim, text, expected):
    assert trimmed(text.encode(), trim).decode() == expected
    assert trimmed(expected.encode(), trim).decode() == expected


@given(
    st.lists(st.lists(st.text('ab ,;\t"\n', max_size=4), min_size=1, max_size=4), max_size=4),
    st.sampled_from(",;\t"),
    st.sets(st.integers(0, 3)),
)
def test_the_copy_splits_into_the_same_cells(rows, separator, more):
    def written(cell):
        is_plain = set(cell) <= set("ab ")
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'

    text = "".join(separator.join(map(written, ["k", *row])) + "\n" for row in [["k"], *rows])
    kept = trimmed(text.encode(), only(0, *more, separator=separator)).decode()
    assert [row.cells for row in split(kept, separator)] == [
        [cell if n in {0, *more} else "" for n, cell in enumerate(row.cells)]
        for row in split(text, separator)
    ]


@pytest.mark.parametrize(
    ("encoding", "given"),
    [("utf-8", None), ("utf-8-sig", None), ("cp1252", None), ("utf-16", None), ("utf-16-be",) * 2],
)
def test_the_encoding_stays(encoding, given):
    kept = trimmed("é,à\r\n1,2\r\n".encode(encoding), only(0, encoding=given))
    assert kept == "é,\n1,\n".encode(encoding)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"t.csv": data})])
def test_the_bytes_stay_unless_there_is_something_to_remove(pack):
    data = pack(TABLE.replace(b"\n", b"\r\n"))
    assert trimmed(data, only(0, 1, 2)) == data
    assert (kept := trimmed(data, only(0, 2)))[:2] == data[:2]
    assert KEPT in unpacked(kept)


@pytest.mark.parametrize(("trim", "expected"), [(only(0, 2), KEPT), (Trim(None), TABLE)])
def test_a_zip_keeps_only_what_was_read(trim, expected):
    data = zipped({"home/ana/README": b"by Ana", "home/ana/t.csv": TABLE})
    with zipfile.ZipFile(io.BytesIO(trimmed(data, trim))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {"t.csv": expected}


def test_a_workbook_keeps_only_the_values_of_the_used_columns():
    rows = [["a", "secret", "b"], [], [0.25, "secret", "007"], [12, "secret", "#N/A"]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(secret=[["secret"]], plays=rows)))
    book.properties.creator = book["plays"].oddHeader.left.text = "secret"
    book["plays"]["A1"].comment = openpyxl.comments.Comment("secret", "secret")
    book.save(data := io.BytesIO())
    trim = Trim(UsedColumns({"plays": frozenset({0, 2})}))
    kept = trimmed(data.getvalue(), trim)
    assert b"secret" not in unpacked(kept)
    assert b"dcterms:modified" not in unpacked(kept)
    (sheet,) = openpyxl.load_workbook(io.BytesIO(kept))
    assert list(sheet.values) == [
        ("a", None, "b"),
        (None,) * 3,
        (0.25, None, "007"),
        (12, None, "#N/A"),
    ]
    assert trimmed(kept, trim) == kept


def test_of_nodexls_settings_only_the_direction_is_kept():
    settings = [["Workbook Settings 1", "secret"], ["Graph Directedness", "Directed"]]
    sheets = {"Edges": [["a", "b"]], "Vertices": [["a"]], "Misc": settings}
    kept = unpacked(
        trimmed(workbook(**sheets), Trim(UsedColumns(dict.fromkeys(sheets, frozenset({0, 1})))))
    )
    assert (b"secret" in kept, b">Directed<" in kept) == (False, True)


@pytest.mark.parametrize("keeps_shape", [False, True])
@pytest.mark.parametrize("odd", ["", "# a remark\n", '1,"two,\nlines",3,4\n', "\n", "1,2\n"])
@pytest.mark.parametrize(
    "row", ["{0},a{0},secret,{0}", '"{0}","a","secret",NA', "{0} a secret 2.5"]
)
def test_a_long_file_is_trimmed_as_it_would_be_line_by_line(row, odd, keeps_shape, monkeypatch):
    rows = [row.format(n) + "\n" for n in range(300)]
    data = "".join([*rows[:200], odd, *rows[200:]]).encode()
    used = UsedColumns({"": frozenset({1, 3})}, "," if "," in row else " ")
    trim = Trim(used, True, keeps_shape)
    by_line = trimmed(data, trim)
    monkeypatch.setattr(trimming, "HEAD_BYTES", 100)
    monkeypatch.setattr(trimming, "_BLOCK", 300)
    assert trimmed(data, trim) == by_line
    assert b"secret" not in by_line
