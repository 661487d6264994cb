// A slip for each person's seat, to print and cut out. It shows nothing that a player may not know.
import { HOST, codeOf, isOver, isPersons } from "./hosting.js";
import { byId, call, counted, element, inLab, setText } from "./shared.js";

function slip(seat) {
  const words = [element("h2", {}, seat.name), element("p", {}, "Scan the code to play. This seat is yours alone."), element("code", {}, inLab(seat.link))];
  return element("section", { className: "slip" }, element("img", { src: codeOf(seat), alt: "QR code" }), element("div", {}, ...words));
}

const only = new URLSearchParams(location.search).get("game");
// A browser prints the page's address in the margin, and this one holds the host's key.
history.replaceState(null, "", inLab("/"));
try {
  const { games } = await call(`${HOST}/games`);
  const chosen = games.filter((game) => (only ? game.game === Number(only) : !game.archived && !isOver(game)));
  const slips = chosen.flatMap((game) => game.seats.filter(isPersons).map(slip));
  byId("slips").append(...slips);
  for (const image of document.images) await image.decode();
  setText(byId("note"), `${counted(slips.length, "seat")} in ${counted(chosen.length, "game")}. Hand the slips out in this order, so that each game fills.`);
  byId("print").disabled = false;
  byId("print").onclick = () => print();
} catch {
  setText(byId("note"), "The server does not answer. Open this sheet again from the host’s page.");
}
