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
from manual import publish

GAMES, ROUNDS = 50, 20
THINKING_SECONDS = (0.5, 1.5)


async def play(address, link, client, waits):
    rng, buttons = random.Random(link), []
    for round_ in range(1, ROUNDS + 1):
        await asyncio.sleep(rng.uniform(*THINKING_SECONDS))
        buttons.append(rng.choice("AB"))
        started = time.perf_counter()
        reply = await client.post(
            f"{address}{link}/choice", json={"round": round_, "button": buttons[-1]}
        )
        waits.append(time.perf_counter() - started)
        state = reply.raise_for_status().json()
        while state["finished_rounds"] < round_:
            state = (await client.get(f"{address}{link}/state?after={round_ - 1}")).json()
    await client.aclose()
    return sum(own["button"] == sent for own, sent in zip(state["own"], buttons, strict=True))


async def play_all(page):
    games, waits = httpx.get(f"{page}/games", trust_env=False, timeout=60).json()["games"], []
    links = [seat["link"] for game in games for seat in game["seats"]]
    # A connection each, as browsers have. Loopback needs no certificates loaded.
    clients = [httpx.AsyncClient(trust_env=False, verify=False, timeout=60) for _ in links]
    address = page.partition("/host")[0]
    kept = await asyncio.gather(
        *(play(address, *pair, waits) for pair in zip(links, clients, strict=True))
    )
    return sum(kept), waits


def main():
    with tempfile.TemporaryDirectory() as folder:
        lab = [sys.executable, "-m", "socialbandits", "lab"]
        options = ["--games", str(GAMES), "--rounds", str(ROUNDS), "--port", "0"]
        with subprocess.Popen(
            [*lab, *options], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                kept, waits = asyncio.run(play_all(server.stdout.readline().split()[-1]))
            finally:
                server.kill()
        subprocess.run([*lab, "--export", "."], cwd=folder, check=True, capture_output=True)
        stored = sum(len(path.read_text().splitlines()) - 1 for path in Path(folder).glob("*.csv"))
    median, slow = np.percentile(waits, [50, 99]) * 1000
    text = (
        f"{4 * GAMES} simulated players in {GAMES} games sent {len(waits):,} moves; {kept:,} came "
        f"back as sent, and {stored:,} were on disk after the server was killed. The median reply "
        f"took {median:.1f} ms, and the 99th percentile {slow:.1f} ms.\n"
    )
    print(text)
    publish("lab", text)


if __name__ == "__main__":
    main()
