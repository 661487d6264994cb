"""The lab's pages, in Chromium."""

import io
import os
import re
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

from socialbandits.lab.baselines import regret_if_one_played
from tests.helpers import ROOT, arcs, net, write
from tests.lab.helpers import serving
from tests.servers import free_port, running

expect = pytest.importorskip("playwright.sync_api").expect
segno = pytest.importorskip("segno")

PHONE = {"width": 390, "height": 844}
# Each text's lines must lie on the screen, and no word may lie on two of them.
UNREADABLE = """(root) => {
  const found = [], texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode, range = new Range();
    if (node.parentElement.closest(".link")) continue;
    for (const word of node.data.matchAll(/\\w+/g)) {
      range.setStart(node, word.index), range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()];
      if (boxes.length > 1 || boxes.some((box) => box.left < 0 || box.right > innerWidth)) found.push(word[0]);
    }
  }
  return found;
}"""  # noqa: E501


@pytest.fixture
def tab(browser):
    """Opens tabs of one browser, which share its connections."""
    expect.set_options(timeout=60_000)
    context, errors = browser.new_context(viewport=PHONE), []
    context.on("weberror", lambda error: errors.append(error.error.message))

    def open_(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield open_
    context.close()
    assert errors == []


def start(page):
    page.click("#start")
    expect(page.locator("#buttons")).to_be_visible()
    return page


def click(page, round_, button):
    page.bring_to_front()
    expect(page.locator("#heading")).to_contain_text(f"round {round_} of")
    page.get_by_role("button", name=button, exact=True).dblclick(force=True)


def cells(page, table):
    # In one call, since the page may replace the table between two.
    read = "rows => [...document.querySelectorAll(rows)].map(row => row.innerText)"
    rows = page.evaluate(read, f"{table} tr")[1:]
    return [row.split("\t") for row in rows]


def is_readable(page):
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return fits and page.locator("main").evaluate(UNREADABLE) == []


def test_eight_tabs_finish_two_games_that_replay_to_the_regrets_shown(lab, tab, cli):
    games = [lab.add(rounds=4) for _ in range(2)]
    pages = [tab(lab.address + link) for _, links in games for link in links]
    for page in pages:
        start(page)
    asked = []
    pages[0].context.on("request", lambda request: asked.append(request.url))
    for round_ in range(1, 5):
        # Six tabs wait on the other two, which is when held requests would stall them.
        for place in (0, 1, 2, 4, 5, 6, 3, 7):
            page, button = pages[place], "AB"[round_ <= place % 4]
            if place:
                click(page, round_, button)
            else:
                expect(page.locator("#heading")).to_contain_text(f"round {round_} of")
                page.keyboard.press(button.lower())
        if round_ == 2:
            expect(pages[1].locator("#outcome")).to_have_text(re.compile("✓ Win|✗ Loss"))
            pages[1].reload()
    shown = {}
    for page in pages:
        expect(page.locator("#heading")).to_contain_text("game over")
        shown[page.title()] = float(cells(page, "#regret")[0][1])
    routes = set(re.findall(r"/play/[\w-]+/(\w+)", " ".join(asked)))
    assert routes == {"view", "choice"}  # neither of which waits for other players
    for game, _ in games:
        table = pd.read_csv(write("game.csv", lab.get(f"{game}/export").text))
        assert table["response_ms"].notna().sum() == 16
        names = dict(zip(table["player"].astype(str), table["seat_name"], strict=True))
        lines = cli("replay", "game.csv", "--means", 0.6, 0.4, "--runs", 2).out.splitlines()[1:5]
        replayed = {names[line.split()[2]]: float(line.split()[3]) for line in lines}
        assert replayed.items() <= shown.items()
        assert len(set(replayed.values())) == 4


@contextmanager
def behind_nginx(lab, folder):
    """With the manual's own settings. Gives the lab's address."""
    nginx = shutil.which("nginx")
    if not nginx:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "it needs nginx on PATH"
        )
    manual, port = (ROOT / "docs/guides/lab.md").read_text("utf-8"), free_port()
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    location = location.replace("http://127.0.0.1:8000", lab.address)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    settings = write(
        folder / "nginx.conf",
        "daemon off; master_process off; pid pid; events {} "
        f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }} }}",
    )
    with running([nginx, "-p", folder, "-c", settings, "-e", "stderr"], port):
        yield f"http://127.0.0.1:{port}/lab"


def test_a_game_is_hosted_and_played_behind_a_proxy_at_a_sub_path(tab, here):
    write("consent.txt", "I agree <script>to play</script>.")
    options = ["--games", 0, "--people", 2, "--agents", 1, "--network", "chain", "--rounds", 2]
    with (
        serving("lab.sqlite", *options, "--instructions", "consent.txt") as lab,
        behind_nginx(lab, here) as address,
    ):
        hosting, replies = tab("about:blank"), []
        hosting.context.on("response", lambda reply: replies.append((reply.url, reply.status)))
        hosting.goto(f"{address}{lab.host}/")
        hosting.dblclick("#add")
        expect(hosting.locator("#added")).to_have_text("Game 1 was added.")
        expect(hosting.locator("#game-1 h2")).to_have_text("Game 1: chain")
        expect(hosting.locator(".progress")).to_contain_text("2 people have not joined")
        assert is_readable(hosting)
        links = hosting.locator("td a:visible").all_inner_texts()
        assert links == [address + link for link in lab.paths(lab.games()[0])[1][:2]]

        hosting.context.grant_permissions(["clipboard-read"])
        hosting.locator(".copy").nth(1).click()
        assert hosting.evaluate("navigator.clipboard.readText()") == links[1]
        with hosting.context.expect_page() as opened:
            hosting.click("#game-1 .sheet")
        sheet = opened.value
        expect(sheet.locator("#print")).to_be_enabled()
        assert lab.host not in sheet.url
        for slip, link in zip(sheet.locator(".slip").all(), links, strict=True):
            code = io.BytesIO()
            segno.make_qr(link, error="m").save(code, kind="svg", light="white", omitsize=True)
            assert (
                sheet.request.get(slip.locator("img").get_attribute("src")).body()
                == code.getvalue()
            )

        pages = [tab(link) for link in links]
        expect(pages[0].locator("#rules")).to_contain_text("I agree <script>to play</script>.")
        for page, name in zip(pages, hosting.locator(".name").all_inner_texts(), strict=False):
            expect(start(page).locator("#heading")).to_contain_text(name)
        for round_ in (1, 2):
            for page in pages:
                click(page, round_, "A")
        expect(hosting.locator(".progress")).to_contain_text("Finished")
        with hosting.expect_download() as download:
            hosting.click(".export")
        assert len(pd.read_csv(Path(download.value.path()))) == 6
        hosting.dblclick("#game-1 .archive")
        expect(hosting.locator("#archived #game-1")).to_be_attached()
        assert len(lab.games()) == 1
        assert [each for each in replies if not each[0].startswith(address) or each[1] >= 400] == []
        assert "link" in tab(f"{address}/play/typo").inner_text("h1")


@pytest.mark.parametrize("seats", [8, 30])
def test_every_neighbour_and_the_ending_can_be_read_on_a_phone(lab, tab, seats):
    others = dict.fromkeys(map(str, range(1, seats)), "ucb")
    game, links = lab.add(network=net("clique", seats), policies=others)
    page = tab(lab.address + links[0])
    expect(page.locator("#rules")).to_contain_text(f"chosen by all {seats - 1} others, but never")
    assert is_readable(page)
    start(page)
    for round_ in (1, 2, 3):
        click(page, round_, "B")
    expect(page.locator("#regret")).to_contain_text("Target-UCB in every seat")
    name = page.title()
    table = lab.exported(game).query(f"seat_name != '{name}'")
    newest_first = table.sort_values(["round", "player"], ascending=[False, True])
    choices = page.locator("#history td:not(.round, .own)").all_inner_texts()
    assert choices == newest_first["button"].tolist()
    assert is_readable(page)


def test_the_instructions_are_true_of_each_seat(lab, tab):
    _, links = lab.add(network=arcs((0, 1), (1, 2)), time_limit=30)
    sentences = [
        ["1 of the 2 others", "You do not see everyone", "No other player sees your choices"],
        ["1 of the 2 others", "1 of the others sees your choices", "30 seconds for each round"],
        ["You see none of the others’ choices", "same buttons, with the same chances"],
    ]
    for link, its_own in zip(links, sentences, strict=True):
        rules = tab(lab.address + link).locator("#rules")
        for sentence in its_own:
            expect(rules).to_contain_text(sentence)


def test_the_ending_tells_chances_from_wins_and_the_person_from_the_policy(lab, tab):
    game, links = lab.add(network=net("clique", 2), rounds=20, means=[0.75, 0.25])
    page, hosting = start(tab(lab.address + links[0])), tab(lab.address + lab.host)
    for round_ in (1, 2):
        lab.choose(links[1], round_), click(page, round_, "A")
    expect(page.locator("#heading")).to_contain_text("round 3")
    name = page.title()
    hosting.locator("tr", has_text=name).get_by_text("Hand over").click()
    hosting.click("#handing [value=yes]")
    expect(page.locator("#status")).to_contain_text("handed your seat to the computer")
    for round_ in range(3, 21):
        lab.choose(links[1], round_)
    expect(page.locator("#heading")).to_contain_text("game over")
    expect(page.locator("#regret")).not_to_contain_text("working")

    table = lab.exported(game)
    seat, other = table[table["seat_name"] == name], table[table["seat_name"] != name]
    lost, wins = 0.5 * (seat["arm"] == "B").to_numpy(), int(seat["reward"][:2].sum())
    chances = ["25%", "75%"] if lost[0] else ["75%", "25%"]
    assert cells(page, "#chances") == [
        ["A", chances[0], "2", str(wins)],
        ["B", chances[1], "0", "0"],
    ]
    assert re.match(f"You: {wins} wins? in 2 rounds", page.inner_text("#wins"))
    regrets = {who.partition("\n")[0]: value for who, value in cells(page, "#regret")}
    assert float(regrets["You, in the 2 rounds that you played"]) == lost[:2].sum()
    assert float(regrets["The computer, in the 18 rounds that it played for you"]) == lost[2:].sum()
    played = [(each["arm"] == "B").astype(int).tolist() for each in (seat, other)]
    here = regret_if_one_played([[1], [0]], [0.75, 0.25], played)[0]
    assert float(regrets["Target-UCB in your seat"].split()[1]) == pytest.approx(here, abs=0.0501)


def test_a_time_out_is_shown_as_the_computers_move(lab, tab):
    _, (link,) = lab.add(network=net("alone", 1), rounds=1, time_limit=1)
    page = tab(lab.address + link)
    page.click("#start")
    expect(page.locator("#wins")).to_contain_text("You: 0 wins in 0 rounds")
    expect(page.locator("#history td.own")).to_contain_text("computer")


def test_a_second_person_on_a_link_is_told_and_shown_no_results(lab, tab):
    _, (link,) = lab.add(network=net("alone", 1))
    first = start(tab(lab.address + link))
    click(first, 1, "A")
    second = tab(lab.address + link)
    expect(second.locator("#taken")).to_be_visible()
    assert not re.search("Win|Loss", second.inner_text("main"))
    second.click("#take-over")
    click(second, 2, "B")
    expect(first.locator("#taken")).to_be_visible()


def test_nobody_starts_under_a_text_that_they_were_not_shown(lab, tab):
    game, (link,) = lab.add(network=net("alone", 1), instructions="The old terms.")
    page = tab(lab.address + link)
    expect(page.locator("#rules")).to_contain_text("The old terms.")
    page.route("**/view?*", lambda route: route.fulfill(status=204))  # no news until the click
    page.route("**/join", lambda route: (page.unroute("**/view?*"), route.continue_()))
    lab.post(f"{game}/instructions", json={"text": "The new terms.\n" * 99}).raise_for_status()
    page.click("#start")
    expect(page.locator("#refusal")).to_contain_text("changed the instructions")
    assert not lab.games()[-1]["begun"]
    expect(page.locator("#rules")).to_contain_text("The new terms.")
    expect(page.locator("#refusal")).to_be_in_viewport()
    start(page)


def test_a_server_that_hangs_is_reported_and_the_click_then_counts_once(lab, tab):
    game, (link,) = lab.add(network=net("alone", 1))
    page = start(tab(lab.address + link))
    lab.process.send_signal(signal.SIGSTOP)
    try:
        click(page, 1, "A")
        expect(page.locator("#offline")).to_be_visible()
    finally:
        lab.process.send_signal(signal.SIGCONT)
    expect(page.locator("#heading")).to_contain_text("round 2")
    expect(page.locator("#offline")).to_be_hidden()
    assert lab.exported(game)["button"].tolist() == ["A"]


def test_the_forms_error_appears_in_view(lab, tab):
    page = tab(lab.address + lab.host)
    expect(page.locator("#add")).to_be_enabled()
    page.fill("[name=means]", "60 40")
    page.click("#add")
    expect(page.locator("#problem")).to_contain_text("The list of chances")
    expect(page.locator("#problem")).to_be_in_viewport()
