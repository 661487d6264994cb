// The host's page: a card for each game, kept up to date.
import { Card } from "./card.js";
import { setUpForm } from "./form.js";
import { HOST } from "./hosting.js";
import { Refusal, byId, call, element, pause, sentence, setText } from "./shared.js";

const OFFLINE = "The server does not answer. If it has stopped, start it again, and the games go on.";
const cards = new Map();
let changes = 0;

function show(game) {
  if (!cards.has(game.game)) cards.set(game.game, new Card(game, showChanged));
  const card = cards.get(game.game);
  card.update(game);
  const place = byId(game.archived ? "archived" : "games");
  if (card.node.parentElement !== place) {
    const later = [...cards].find(([number, other]) => number > game.game && other.node.parentElement === place);
    place.insertBefore(card.node, later?.[1].node ?? null);
  }
  const archived = byId("archived").children.length;
  byId("archive").hidden = !archived;
  setText(byId("archive").querySelector("summary"), `Archived games, with all their data (${archived})`);
}

function showChanged(game) {
  changes++;
  show(game);
}

function warn(text) {
  setText(byId("offline"), text);
  byId("offline").hidden = !text;
}

async function refresh() {
  const changesBefore = changes;
  const { games, policies, trouble } = await call(`${HOST}/games`);
  if (changes === changesBefore) games.forEach(show); // or else the reply to a change is newer
  if (!byId("handing").querySelector("option")) {
    setUpForm(await call(`${HOST}/form`), showChanged);
    byId("handing").querySelector("select").append(...policies.map((name) => element("option", {}, name)));
  }
  warn(trouble && sentence(trouble));
}

byId("all-links").href = `${HOST}/sheet`;
byId("local").hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
for (;;) {
  await refresh().catch((error) => warn(error instanceof Refusal ? error.message : OFFLINE));
  await pause(1000);
}
