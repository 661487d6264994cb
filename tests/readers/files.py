"""What the tests of readers share."""

import io

import openpyxl

import socialbandits as sb
from socialbandits.readers.questions import Question
from socialbandits.results.inputs import Inputs
from tests.helpers import ROOT, TWO_ARMS, condition_of, write

AWKWARD = ROOT / "tests/fixtures/awkward"


def read(content, **options):
    return sb.read_graph(write("graph", content), **options)


def readings(path, **options):
    """Each graph that the answers to the reader's questions lead to, with its options."""
    try:
        return [(options, sb.read_graph(path, **options))]
    except Question as question:
        return [each for answer in question.answers for each in readings(path, **options | answer)]


def workbook(**sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(data)
    return data.getvalue()


def arcs_of(graph):
    return {
        (str(graph.labels[u]), str(graph.labels[v])) for u, v in zip(*graph.arcs(), strict=True)
    }


def both_ways(*pairs):
    return {(u, v) for pair in pairs for u, v in (pair, pair[::-1])}


def attributes_of(graph):
    return {str(label): data for label, data in graph.to_networkx().nodes(data=True)}


def archived(path, **options):
    """A graph file as a result folder keeps it."""
    network = {"kind": "file", "path": str(path), **options}
    condition = condition_of(network, TWO_ARMS, sb.UCB())
    return Inputs([condition]).kept(condition.setting.network._input_files["path"]).data
