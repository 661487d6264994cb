import { byId, call, element, pause, row } from "./shared.js";

const OFFLINE = "The server does not answer. Start it again, and the games go on.";
const shown = new Map(); // a game is redrawn only when it changes, so its links stay selectable

async function act(path, body) {
  try {
    await call(path, body);
    byId("problem").textContent = "";
    await refresh();
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

function seatRow(game, seat, index) {
  const link = seat.link ? element("a", { href: seat.link, target: "_blank" }, location.origin + seat.link) : "";
  const handOver = () => {
    const policy = byId("policy").value;
    if (confirm(`Hand seat ${seat.label} to ${policy} for the rest of the game?`)) {
      act(`/games/${game.game}/seats/${index}`, { policy });
    }
  };
  const playing = seat.played_by === "person" && game.finished_rounds < game.rounds;
  const button = playing ? element("button", { onclick: handOver }, "Hand over") : "";
  const now = playing ? (seat.waiting ? "choosing" : "has chosen") : "";
  return row("td", [seat.label, seat.played_by, link, now, button]);
}

function gameParts(game) {
  const href = `${location.pathname}/games/${game.game}/export`;
  return [
    element("h2", {}, `Game ${game.game}: ${game.finished_rounds} of ${game.rounds} rounds played`),
    element("p", {}, element("a", { href }, "Export as CSV"), `, to replay with --means ${game.means.join(" ")}`),
    element(
      "table",
      {},
      row("th", ["Seat", "Played by", "Join link", "Now", ""]),
      ...game.seats.map((seat, index) => seatRow(game, seat, index)),
    ),
  ];
}

async function refresh() {
  const { policies, games } = await call("/games");
  if (!byId("policy").length) {
    byId("policy").append(...policies.map((name) => element("option", {}, name)));
    byId("policy").value = "target-ucb";
  }
  for (const game of games) {
    const id = `game-${game.game}`;
    if (!byId(id)) byId("games").append(element("section", { id }));
    if (shown.get(id) !== JSON.stringify(game)) byId(id).replaceChildren(...gameParts(game));
    shown.set(id, JSON.stringify(game));
  }
}

byId("new").onsubmit = (event) => {
  event.preventDefault();
  const form = Object.fromEntries(new FormData(event.target));
  const [people, agents] = [Number(form.people), Number(form.agents)];
  act("/games", {
    network: { kind: form.kind, agents: people + agents },
    policies: Object.fromEntries(Array.from({ length: agents }, (_, i) => [people + i, form.policy])),
    rounds: Number(form.rounds),
    means: form.means.trim().split(/[\s,]+/).map(Number),
  });
};

for (;;) {
  try {
    await refresh();
    if (byId("problem").textContent === OFFLINE) byId("problem").textContent = "";
  } catch {
    byId("problem").textContent = OFFLINE;
  }
  await pause(1000);
}
