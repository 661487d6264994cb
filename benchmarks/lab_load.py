"""200 simulated players in 50 games on loopback. Writes the outcome into the docs."""

import asyncio
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from manual import hardware, publish, table

GAMES, ROUNDS, REPEATS = 50, 20, 5
THINKING_SECONDS = (0.5, 1.5)
SUSPENSE_SECONDS, LOOKING_SECONDS = 0.5, 0.25  # as in the player's page


class Program:
    """Waits for the next round in one long request."""

    def __init__(self, client, link):
        self.client, self.link, self.extra = client, link, {}

    async def join(self):
        pass

    async def choose(self, round_, button):
        choice = {"round": round_, "button": button} | self.extra
        reply = await self.client.post(f"{self.link}/choice", json=choice)
        return reply.raise_for_status().json()

    async def wait(self, state, round_):
        while state["finished_rounds"] < round_:
            state = (await self.client.get(f"{self.link}/state?after={round_ - 1}")).json()
        return state


class Page(Program):
    """Asks for news again and again, as the player's page does."""

    async def join(self):
        self.extra = {"window": "only"}
        (await self.client.post(f"{self.link}/join", json=self.extra)).raise_for_status()

    async def wait(self, state, round_):
        await asyncio.sleep(SUSPENSE_SECONDS)
        while True:
            reply = await self.client.get(f"{self.link}/view?window=only&known={state['stamp']}")
            state = state if reply.status_code == 204 else reply.json()
            if state["finished_rounds"] >= round_:
                return state
            await asyncio.sleep(LOOKING_SECONDS)


async def play(player, waits):
    rng, buttons = random.Random(player.link), []
    await player.join()
    for round_ in range(1, ROUNDS + 1):
        await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
        buttons.append(rng.choice("AB"))
        started = time.perf_counter()
        state = await player.choose(round_, buttons[-1])
        waits.append(time.perf_counter() - started)
        state = await player.wait(state, round_)
    await player.client.aclose()
    return sum(own["button"] == sent for own, sent in zip(state["own"], buttons, strict=True))


async def play_all(page, kind):
    games, waits = httpx.get(f"{page}/games", trust_env=False, timeout=60).json()["games"], []
    links = [page.partition("/host")[0] + seat["link"] for game in games for seat in game["seats"]]
    # A connection each, as browsers have. Loopback needs no certificates loaded.
    players = [kind(httpx.AsyncClient(trust_env=False, verify=False, timeout=60), x) for x in links]
    kept = await asyncio.gather(*(play(player, waits) for player in players))
    return sum(kept), waits


def load(kind):
    """The moves that were lost, and the median and 99th percentile of a click's reply in ms."""
    with tempfile.TemporaryDirectory() as folder:
        lab = [sys.executable, "-m", "socialbandits", "lab"]
        options = ["--games", str(GAMES), "--rounds", str(ROUNDS), "--port", "0"]
        with subprocess.Popen(
            [*lab, *options], stdout=subprocess.PIPE, text=True, cwd=folder
        ) as server:
            try:
                kept, waits = asyncio.run(play_all(server.stdout.readline().split()[-1], kind))
            finally:
                server.kill()
        subprocess.run([*lab, "--export", "."], check=True, capture_output=True, cwd=folder)
        stored = sum(len(path.read_text().splitlines()) - 1 for path in Path(folder).glob("*.csv"))
    return len(waits) - min(kept, stored), *np.percentile(waits, [50, 99]) * 1000


def main():
    cases = {"Pages, asking for news": Page, "Programs, waiting": Program}
    found = {name: [] for name in cases}
    for _ in range(REPEATS):
        for name, case in cases.items():
            found[name].append(load(case))
            print(name, np.round(found[name][-1], 1), flush=True)
    rows = []
    for name, loads in found.items():
        lost, *times = np.transpose(loads)
        spans = [f"{np.median(each):.1f} ({each.min():.1f}–{each.max():.1f})" for each in times]
        rows.append([name, f"{lost.sum():.0f} of {4 * GAMES * ROUNDS * REPEATS:,}", *spans])
    header = ["Players", "Moves lost", "Median reply, ms", "99th percentile, ms"]
    publish("lab", f"{table(header, rows)}\nMeasured on {hardware()}.")


if __name__ == "__main__":
    main()
