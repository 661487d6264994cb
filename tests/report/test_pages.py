"""Every kind of page, in Chromium at 1280 × 800."""

import re
import tomllib
from pathlib import Path

import pytest

import socialbandits as sb
from socialbandits.analyses.fitting.game_building import EXAMPLE
from socialbandits.scenario.bundled import bundled
from socialbandits.study.report import page as study
from tests.helpers import TWO_ARMS, net, shared
from tests.report.pages import ESTIMATE, answer_of, estimates_in, is_among, soup_of, table_in

# These name a row, or say what was played.
NOT_MEASURES = {"condition", "group", "against", "role", "policy", "agents", "runs", "warning"}
NOT_MEASURES |= {"label", "centrality", "parameter", "game", "watcher", "watched"}


@pytest.fixture
def only_the_leading_figure(monkeypatch, only_png):
    """Drawing the others would take minutes, and they lie below the first screen."""
    every_picture = study.pictures_of

    def leading_picture(records):
        return [
            next(x for x in every_picture(records) if x.name == study._leading_picture(records))
        ]

    monkeypatch.setattr(study, "pictures_of", leading_picture)
    monkeypatch.setattr(study, "_animation", lambda *_: ())
    monkeypatch.setattr("socialbandits.study.analysis._export_networks", lambda *_: None)
    monkeypatch.setattr("socialbandits.study.measures.network_snapshots.MOST_DRAWN", 1)


def check_page(browser, folder):
    page, asked = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []
    page.on("request", lambda request: asked.append(request.url.partition(":")[0]))
    page.goto(Path(folder, "report.html").resolve().as_uri())
    assert set(asked) <= {"file", "data"}
    assert asked.count("file") == 1
    figure = page.locator("#answer img").bounding_box()
    assert figure["width"] > 500
    for box in (figure, *(each.bounding_box() for each in page.locator(".finding").all())):
        assert box["y"] + box["height"] <= 800
    too_wide = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.locator("html, .rows").evaluate_all(too_wide) == 0
    page.close()

    soup = soup_of(folder)
    assert soup.h2.get_text() == "Set-up"
    assert all(soup.select(link["href"]) for link in soup.select("a"))
    for section in soup.select("section")[2:]:
        defined = {term.get_text() for term in section.select("dt")}
        named = {name.get_text() for name in section.select("th, .common strong")}
        assert named - NOT_MEASURES <= defined, section.h2


@pytest.mark.parametrize("name", bundled())
def test_a_bundled_scenario_opens_on_its_answer(
    name, request, here, monkeypatch, only_the_leading_figure
):
    text = bundled()[name].read_text(encoding="utf-8")
    if "paper:" in text:
        monkeypatch.setenv("SOCIALBANDITS_HUMAN_DATA", str(shared("data/humans")))
    result = sb.run(name, "out", runs=6, workers=1)
    assert result.summary()["regret"].notna().all()

    leads, summary = tomllib.loads(text).get("lead", ["regret"]), table_in("out", "summary")
    printed = re.split(" {2,}", str(result).splitlines()[1])
    first = next(each for each in printed if each not in ("condition", "rounds", "group"))
    assert first == leads[0].replace("_", " ")
    of_regret = ["compared_regret", "difference", "ratio"] if "regret" in leads else []
    known = estimates_in(summary, *leads, *of_regret)
    for table in ("versus_baseline", "versus_null", "contrasts"):
        rows = table_in("out", table)
        known += estimates_in(rows[rows["measure"].isin(leads)], "difference")
    answer = answer_of("out")
    assert answer.startswith(leads[0].replace("_", " "))
    assert len(shown := ESTIMATE.findall(answer)) >= 2
    assert [each for each in shown if not is_among(each, known)] == []

    headings = [x for x in soup_of("out").select("h3") if "less" in x.get_text().lower()]
    has_differences = any(len(table_in("out", name)) for name in ("versus_null", "contrasts"))
    assert headings or not has_differences
    for cell in (x for h in headings for x in h.find_next("table").select("td:has(.interval)")):
        ends = ESTIMATE.match(cell.get_text()).groups()[1:]
        low, high = (float(x.replace(",", "").strip("%")) for x in ends)
        is_called_so = re.search("inconclusive(?! among so many)", cell.get_text())
        if low * high and low != high:
            assert bool(is_called_so) == (low < 0 < high), cell
    check_page(request.getfixturevalue("browser"), "out")  # last, since it may skip


def test_influence_opens_on_who_sways_the_rest(browser, here, only_png):
    found = sb.influence(net("star", 6), TWO_ARMS, sb.TargetUCB(), rounds=200, runs=30)
    found.save("out")
    check_page(browser, "out")
    answer = answer_of("out")
    assert "Agent “0” ranks first" in answer
    assert "clearly ahead of all the others" in answer
    top, *correlations = ESTIMATE.findall(answer)
    assert is_among(top, estimates_in(found.summary().head(1), "effect"))
    assert [is_among(x, estimates_in(found.predictors(), "correlation")) for x in correlations] == [
        True
    ] * 3


def test_worlds_opens_on_whether_it_would_happen_again(browser, here, only_png):
    condition = {
        "name": "a",
        "policy": "target-ucb",
        "network": net("random-out", 12),
        "rewiring": "agreement",
    }
    found = sb.worlds(
        {"bandit": {"arms": 3}, "condition": [condition]}, "out", starts=8, worlds=3, rounds=60
    )
    check_page(browser, "out")
    assert "drawn afresh for each start" in soup_of("out").select_one("#part-1").get_text()
    leader, difference, unpredictability, start = ESTIMATE.findall(answer_of("out"))
    own, differences = found.summary().head(1), found.table("differences")
    assert is_among(leader, estimates_in(own, "same_leader"))
    assert is_among(unpredictability, estimates_in(own, "unpredictability"))
    rows = differences.query("measure == 'same_leader' and role == 'null model'")
    assert is_among(difference, estimates_in(rows, "difference"))
    rows = found.table("explained").query("kind == 'total' and point == 0")
    assert is_among(start, estimates_in(rows, "explained"))


def test_a_fit_opens_on_the_best_policy(browser, here, only_png):
    found = sb.fit(EXAMPLE, ["q-learner", "chance"], "out", starts=1, workers=1)
    check_page(browser, "out")
    assert answer_of("out").startswith("q-learner has the lowest BIC")
    (gap,) = ESTIMATE.findall(answer_of("out"))
    assert is_among(gap, estimates_in(found.summary().tail(1), "bic_gap"))


@pytest.mark.parametrize(
    ("fdr", "figure"), [(0.05, "Who follows whom?"), (1e-9, "The evidence for every pair")]
)
def test_ties_open_on_the_network_or_else_on_the_evidence(browser, here, fdr, figure, only_png):
    table = sb.ties(EXAMPLE, "out", fdr=fdr, workers=1).table()
    check_page(browser, "out")
    assert soup_of("out").img["alt"] == figure
    assert answer_of("out").startswith(f"Found {table['is_tie'].sum()} ties")
    assert ("even that is inconclusive" in answer_of("out")) == (not table["is_tie"].any())
