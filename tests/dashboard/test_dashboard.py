import re
from urllib.parse import urlsplit

import pytest

from socialbandits.dashboard import figures
from socialbandits.dashboard.model import SCENARIO_VARIABLE, Watched, controls, scenario_conditions
from tests.helpers import COMMAND
from tests.servers import free_port, running


def stepped(rounds=12, **settings):
    model = Watched(**settings)
    for _ in range(rounds):
        model.step()
    return model


@pytest.mark.parametrize("control", ["topology", "policy", "rewiring"])
def test_every_choice_plays_and_explains_itself(control):
    for value in controls()[control]["values"]:
        model = stepped(size=5, **{control: value})
        assert (model.problem, model.social.round) == ("", 12)
        assert (
            "will play arm" in figures.reasons(next(iter(model.social.agents))).axes[0].get_title()
        )


def test_the_reasons_shown_add_up_to_the_index():
    ax = figures.reasons(next(iter(stepped(40, arms="4").social.agents))).axes[0]
    mean, estimation, target = (bars.datavalues for bars in ax.containers)
    assert target.any()
    assert mean + estimation * target == pytest.approx(ax.lines[0].get_ydata())


@pytest.mark.parametrize(
    "settings", [{"arms": "0.5 two"}, {"arms": "1.2 0.4"}, {"study_seed": "x"}]
)
def test_a_bad_control_is_explained(settings):
    assert re.search("arms are|means holds|seed is", stepped(**settings).problem)


def test_a_scenarios_conditions_are_offered(monkeypatch, request):
    monkeypatch.setenv(SCENARIO_VARIABLE, "viral")
    scenario_conditions.cache_clear()
    request.addfinalizer(scenario_conditions.cache_clear)
    assert len(stepped(condition=controls()["condition"]["value"]).positions) == 100


def test_plots_are_drawn_and_change_with_play_and_nothing_leaves_loopback(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=90_000)
    port, page, addresses = (
        free_port(),
        browser.new_page(viewport={"width": 1500, "height": 950}),
        [],
    )

    def only_loopback(route):
        addresses.append(urlsplit(route.request.url).hostname)
        route.continue_() if addresses[-1] == "127.0.0.1" else route.abort()

    page.route("**/*", only_loopback)
    page.on("websocket", lambda socket: addresses.append(urlsplit(socket.url).hostname))
    pictures = page.locator("img[class*=picture-]")

    def drawn():
        expect(pictures).to_have_count(4)
        for picture in pictures.all():
            expect(picture).to_have_js_property("naturalWidth", 560)
        return [picture.get_attribute("src") for picture in pictures.all()]

    with running([*COMMAND, "dashboard", "--port", port], port):
        page.goto(f"http://127.0.0.1:{port}")
        before = drawn()
        page.get_by_role("button", name="▶").click()
        expect(page.get_by_text(re.compile(r"(Step|Time): \d{3}"))).to_be_visible()
        page.get_by_role("button", name="❚❚").click()
        assert all(now != then for now, then in zip(drawn(), before, strict=True))
        page.get_by_role("button", name="Reset").click()
        expect(page.get_by_text(re.compile("(Step|Time): 0"))).to_be_visible()
        page.get_by_role("button", name="Step").click()
        expect(page.get_by_text(re.compile("(Step|Time): 25"))).to_be_visible()
    assert set(addresses) == {"127.0.0.1"}
