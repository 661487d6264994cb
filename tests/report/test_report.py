import csv
import re

import networkx as nx
import pytest

import socialbandits as sb
from tests.helpers import net

ODD = ["=1+1", "<b>x</b>", "$x^$", "../../out", "_hidden"]


def test_users_text_stays_text_and_inside_the_folder(here):
    network = {"kind": "edges", "edges": [[a, b] for a in ODD for b in ODD if a < b]}
    condition = {"policy": "target-ucb", "network": network, "group": [{"name": "@x", "count": 1}]}
    conditions = [condition | {"name": name} for name in ODD]
    conditions[3]["rewiring"] = {"rule": "random", "one_way": True}
    scenario = {"title": "<script>$^$", "bandit": {"arms": 2}, "condition": conditions}
    result = sb.run(scenario, here / "a/b/out", rounds=20, runs=3)
    folder = here / "a/b/out"
    assert all(path.is_relative_to(folder) for path in here.rglob("*") if path.is_file())
    page = (folder / "report.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert not re.search(r"<b>|<script|(src|href)=\"(?!data:|#)", page)
    with (folder / "summary.csv").open(encoding="utf-8") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'@x", "$x^$"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert set(sb.load(folder).agents()["label"]) == set(ODD)
    legend = [text.get_text().strip() for text in result.plot().get_legend().get_texts()]
    assert legend == [name.replace("$", r"\$") for name in ODD]
    assert set(nx.read_graphml(next(folder.glob("networks/*.graphml")))) == set(ODD)
    assert (folder / "figures/animation.gif").read_bytes().startswith(b"GIF")


@pytest.mark.parametrize(
    ("extras", "sweep", "figures"),
    [
        ({"network": net("alone", 3)}, {}, "regret networks best-arm-share"),
        (
            {"network": net("star", 4)},
            {"policy.c": [2, 3], "rounds": [5, 9]},
            "regret sweep heat-map networks degree best-arm-share",
        ),
        ({}, {"policy": ["ucb", "thompson"]}, "regret sweep best-arm-share"),
        ({}, {"seed": list(range(13))}, "regret best-arm-share"),
        ({"policy": {"kind": "stubborn", "arm": "best"}}, {}, "regret best-arm-share"),
        (
            {
                "network": net("loop", 4),
                "bandit": {"arms": 1, "new_arm": {"mean": 0.5, "round": 3, "top": 1, "window": 4}},
            },
            {},
            "regret networks best-arm-share adoption",
        ),
    ],
)
@pytest.mark.parametrize("runs", [1, 40])
def test_each_kind_of_study_draws_its_figures(extras, sweep, figures, runs):
    condition = {"name": "a", "policy": "target-ucb", "bandit": {"arms": 3}} | extras
    drawn = sb.run({"condition": [condition], "sweep": sweep, "rounds": 30}, runs=runs).figures()
    assert list(drawn) == figures.split()
    for figure in drawn.values():
        figure.draw_without_rendering()


@pytest.mark.parametrize(("count", "remark"), [(2, ""), (40, "; the first 36 of 40 conditions")])
def test_a_figure_says_when_it_leaves_out_panels(count, remark):
    conditions = [{"name": f"person {n}", "policy": "ucb"} for n in range(count)]
    scenario = {"bandit": {"arms": 2}, "figure": {"panels": True}, "condition": conditions}
    figure = sb.run(scenario, rounds=5, runs=2).figures()["regret"]
    assert [ax.get_title() for ax in figure.axes] == [each["name"] for each in conditions[:36]]
    assert figure.get_suptitle().endswith(f"intervals over runs{remark})")
