import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import fontManager
from scipy.spatial.distance import pdist

import socialbandits as sb
from socialbandits.results.report import fonts, style
from tests.helpers import TWO_ARMS, net, whole
from tests.report.pages import soup_of


def study(*conditions, **top):
    named = [{"name": f"c{n}", "policy": "target-ucb"} | x for n, x in enumerate(conditions)]
    return {"rounds": 60, "runs": 12, "bandit": {"arms": 4}, **top, "condition": named}


def test_networks_are_coloured_by_the_means_of_the_table():
    shapes = net("loop", 8), net("erdos-renyi", 8, p=0.5), net("barabasi-albert", 8, m=2)
    result = sb.run(study(*({"network": each} for each in shapes)))
    colours = [
        ax.collections[-1].get_array().mean() for ax in result.figures()["networks"].axes[:3]
    ]
    assert colours == pytest.approx(whole(result)["regret"].tolist())


def test_a_sweep_over_agents_has_whole_ticks_in_words_and_says_what_it_leaves_out():
    sweep = {"network.agents": [3, 4, 5, 6, 7], "policy.c": [2, 3, 4]}
    figures = sb.run(study({"network": net("loop", 3)}, sweep=sweep, runs=2, rounds=9)).figures()
    (ax,) = figures["regret"].axes
    assert ax.get_xlabel() == "Agents"
    assert all(tick % 1 == 0 for tick in ax.get_xticks())
    assert figures["networks"].get_suptitle() == "12 of 15 conditions"


def test_panels_share_one_scale_and_a_log_scale_is_announced():
    wide, narrow = ({"bandit": {"means": means}} for means in ([0.9, 0.01, 0.89], [0.9, 0.4, 0.5]))
    policies = [{"kind": "stubborn", "arm": arm} for arm in (1, 2)]
    figure = sb.run(study(wide, narrow, sweep={"policy": policies})).figures()["sweep"]
    assert {(ax.get_xscale(), ax.get_xlabel()) for ax in figure.axes} == {
        ("log", "Mean regret of learners (log scale)")
    }


def test_adoption_shows_a_curve_at_zero_and_no_skill_above_one():
    def launching(mean):
        new_arm = {"mean": mean, "round": 20, "count": 2, "window": 10}
        return {"network": net("loop", 8), "bandit": {"arms": 2, "new_arm": new_arm}}

    result = sb.run(study(launching(0.6), launching(0), runs=60))
    adoption, skill = result.figures()["adoption"].axes
    assert adoption.get_ylim()[0] < 0
    assert max(path.vertices[:, 1].max() for path in skill.collections[0].get_paths()) <= 1
    table = result.table("prediction")
    assert table["skill"].to_numpy() == pytest.approx(table["gain"] / table["baseline_brier"])
    rows = table.dropna()
    assert ((rows["skill_low"] <= rows["skill"]) & (rows["skill"] <= rows["skill_high"])).all()


def test_the_influential_are_marked_where_they_are():
    found = sb.influence(net("star", 5), TWO_ARMS, sb.TargetUCB(), rounds=60, runs=5)
    ax, top = found.plot(), found.summary().head(3)
    marked = {x.get_label(): x.get_xydata().tolist() for x in ax.lines if "agent" in x.get_label()}
    assert marked == {
        f"agent {row.label} (rank {row.rank})": [[row.followers, row.effect]]
        for row in top.itertuples()
    }
    assert all(tick % 1 == 0 for tick in ax.get_xticks())


@pytest.mark.parametrize("arms", [2, 11, 12, 22, 30])
def test_no_two_arms_share_a_colour(arms):
    assert pdist(to_rgba_array(style.arm_colours(arms))).min() > 0.15


@pytest.fixture
def own_fonts(monkeypatch):
    """Only the fonts that come with matplotlib, whatever is installed."""
    bundled = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    fonts._family_with.cache_clear()
    yield
    fonts._family_with.cache_clear()


def test_letters_that_no_font_has_get_one_notice_and_a_line_on_the_page(here, own_fonts):
    with warnings.catch_warnings(record=True, action="always") as caught:
        sb.run(study({"name": "李明", "policy": "ucb"}), "out")
    (notice,) = (str(each.message) for each in caught if "font" in str(each.message))
    assert notice.startswith("no installed font has 李, 明")
    assert notice in soup_of("out").select_one("#notices").get_text()
    assert "no installed font" in soup_of("out").select_one("#answer").get_text()


def test_an_installed_font_lends_its_letters(here, own_fonts):
    pen, builder = TTGlyphPen(None), FontBuilder(1000, isTTF=True)
    pen.moveTo((0, 0)), pen.lineTo((400, 800)), pen.lineTo((800, 0)), pen.closePath()
    builder.setupGlyphOrder([".notdef", "li"])
    builder.setupCharacterMap({ord("李"): "li"})
    builder.setupGlyf(dict.fromkeys([".notdef", "li"], pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "li"], (900, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Triangle", "styleName": "Regular"})
    builder.setupOS2(), builder.setupPost(), builder.save("triangle.ttf")
    fontManager.addfont(here / "triangle.ttf")
    result = sb.run(study({"name": "李", "policy": "ucb"}))
    with warnings.catch_warnings(action="error"):
        ax = result.plot()
        ax.figure.draw_without_rendering()
    assert "Triangle" in ax.get_legend().get_texts()[0].get_fontfamily()
