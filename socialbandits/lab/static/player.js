import { Refusal, byId, call, element, pause, row } from "./shared.js";

const SUSPENSE_MS = 500; // also outlasts a double click
const RETRY_MS = 1000;

let state = null;
let busy = false; // from a click until its outcome is shown
let offline = false;
let openRound = 0;
let openedAt = 0;

const verdict = (move) => (move.win ? "✓ Win!" : "✗ Loss");
const coloured = (move, text) => element("span", { className: move.win ? "win" : "loss" }, text);
const mayChoose = () =>
  state && !busy && !state.end && !state.handed_over && state.own.length === state.finished_rounds;

// Replies can overtake each other, and a game only ever moves on.
function accept(next) {
  const progress = (s) => s.finished_rounds + s.own.length + s.handed_over;
  if (!state || progress(next) >= progress(state)) state = next;
  offline = false;
  if (!busy) render();
}

function renderButtons() {
  if (!byId("buttons").children.length) {
    for (const name of state.buttons) {
      byId("buttons").append(element("button", { onclick: () => choose(name) }, name));
    }
  }
  // Not `disabled`, which would take the keyboard's focus away every round.
  for (const button of byId("buttons").children) button.setAttribute("aria-disabled", !mayChoose());
}

function renderHistory() {
  const rows = [row("th", ["Round", "You", ...state.neighbours.map((n) => `Player ${n.number}`)])];
  for (let index = state.finished_rounds - 1; index >= 0; index--) {
    const own = state.own[index];
    const others = state.neighbours.map((neighbour) => neighbour.buttons[index]);
    rows.push(row("td", [index + 1, coloured(own, `${own.button} ${verdict(own)}`), ...others]));
  }
  byId("history").replaceChildren(...rows);
}

function renderEnd({ means, regret }) {
  const chances = means.map((mean, i) => `${state.buttons[i]} won ${+(100 * mean).toFixed(1)}% of the time`);
  byId("means").textContent = `On average, ${chances.join(", and ")}.`;
  const rows = Object.entries(regret).map(([who, value]) =>
    row("td", [who === "You" ? who : `${who} in your place, on average`, value.toFixed(2)]),
  );
  byId("regret").replaceChildren(row("th", ["Player", "Regret"]), ...rows);
}

function statusText() {
  if (offline) return "Reconnecting… Your play so far is saved.";
  if (state.end) return "";
  if (state.handed_over) return "The host has handed your seat over.";
  return mayChoose() ? "Choose a button." : "Waiting for the other players…";
}

function render() {
  const round = state.finished_rounds + 1;
  const stage = state.end ? "the game is over" : `round ${round} of ${state.rounds}`;
  byId("heading").textContent = `Player ${state.number}: ${stage}`;
  const last = state.own.at(-1);
  byId("outcome").replaceChildren(last ? coloured(last, verdict(last)) : "");
  byId("status").textContent = statusText();
  byId("playing").hidden = Boolean(state.end);
  byId("end").hidden = !state.end;
  if (state.end) renderEnd(state.end);
  if (mayChoose() && openRound !== round) [openRound, openedAt] = [round, performance.now()];
  renderButtons();
  renderHistory();
}

async function choose(button) {
  if (!mayChoose()) return;
  const choice = { round: openRound, button, response_ms: Math.round(performance.now() - openedAt) };
  busy = true;
  renderButtons();
  byId("outcome").textContent = byId("status").textContent = "";
  await Promise.all([send(choice), pause(SUSPENSE_MS)]);
  busy = false;
  render();
}

// Sending twice is safe: the server takes one choice for each round.
async function send(choice) {
  for (let refused = false; ; ) {
    try {
      return accept(await (refused ? call("/state") : call("/choice", choice)));
    } catch (error) {
      if (error instanceof Refusal && !refused) refused = true;
      else await retryLater();
    }
  }
}

async function retryLater() {
  offline = true;
  byId("status").textContent = statusText();
  await pause(RETRY_MS);
}

document.addEventListener("keydown", (event) => {
  const name = event.key.toUpperCase();
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (plain && state?.buttons.includes(name)) choose(name);
});

while (!state?.end) {
  try {
    accept(await call(state && !offline ? `/state?after=${state.finished_rounds}` : "/state"));
  } catch {
    await retryLater();
  }
}
