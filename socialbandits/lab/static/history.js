// The table of finished rounds. Neighbours who do not fit wrap to further lines, so none is hidden.
import { element } from "./shared.js";

const [OWN_COLUMNS_PX, NEIGHBOUR_PX] = [128, 26];
let drawn = { perLine: 0, rounds: 0 };

export const verdict = (move, before = "") =>
  element("span", { className: move.win ? "win" : "loss" }, before + (move.win ? "✓ Win" : "✗ Loss"));

function linesOf(items, perLine) {
  const length = Math.max(1, Math.ceil(items.length / perLine));
  return Array.from({ length }, (_, line) => items.slice(line * perLine, (line + 1) * perLine));
}

// The round's cell and the player's own stand beside all the lines.
function rows(tag, round, own, lines) {
  const rowSpan = lines.length;
  const lead = [element(tag, { rowSpan, className: "round" }, round), element(tag, { rowSpan, className: "own" }, ...own)];
  return lines.map((cells, line) => element("tr", {}, ...(line ? [] : lead), ...cells));
}

function head(state, perLine) {
  const numbers = linesOf(state.neighbours.map((each) => element("th", {}, each.number)), perLine);
  const title = element("th", { colSpan: perLine }, state.neighbours.length === 1 ? "Other player" : "Other players");
  const whose = state.own.some((move) => move.by_policy) ? "Your seat" : "You";
  return element("thead", {}, ...rows("th", "Round", [whose], state.neighbours.length ? [[title], ...numbers] : [[]]));
}

function body(state, index, perLine) {
  const move = state.own[index];
  const own = [verdict(move, `${move.button} `), move.by_policy ? element("small", {}, "computer") : ""];
  const choices = state.neighbours.map((each) => element("td", {}, each.buttons[index]));
  return element("tbody", {}, ...rows("td", index + 1, own, linesOf(choices, perLine)));
}

function caption({ neighbours }) {
  const others = neighbours.length ? ", and the button that each other player chose (not their results)" : "";
  return `Your choices and results${others}. The newest round is first.`;
}

export function renderHistory(table, state) {
  const count = Math.max(1, state.neighbours.length);
  const fit = Math.max(1, Math.floor((table.parentElement.clientWidth - OWN_COLUMNS_PX) / NEIGHBOUR_PX));
  const perLine = Math.ceil(count / Math.ceil(count / fit));
  if (perLine !== drawn.perLine) {
    table.replaceChildren(element("caption", {}, caption(state)));
    drawn = { perLine, rounds: 0 };
  }
  table.tHead = head(state, perLine);
  for (; drawn.rounds < state.finished_rounds; drawn.rounds++) table.tHead.after(body(state, drawn.rounds, perLine));
}
