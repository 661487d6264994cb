// A player's page. It asks for news often and holds no request open, since a browser has only six
// connections to a server for all its tabs.
import { endingParts } from "./ending.js";
import { renderHistory, verdict } from "./history.js";
import { rulesParts } from "./rules.js";
import { Refusal, byId, call, counted, element, pause, sentence, setText } from "./shared.js";

const SUSPENSE_MS = 500; // outlasts a double click; the server's clock allows for it
const [SOON_MS, RETRY_MS, AT_LEISURE_MS] = [250, 1000, 2000];
const windowKey = keyOfThisWindow();

let state = null;
let deadline = null;
let busy = false; // from a click until its outcome is shown
let clicks = 0;
let openRound = 0;
let openedAt = 0;
let wake = () => {};

// It outlives a reload. Where storage is forbidden, a reload must take the seat again.
function keyOfThisWindow() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return (sessionStorage.windowKey ??= fresh);
  } catch {
    return fresh;
  }
}

const isPlaying = () => state?.hold === "yours" && !state.closed && !state.end;
const isToChoose = () => isPlaying() && !state.handed_over && state.own.length === state.finished_rounds;
const mayChoose = () => isToChoose() && !busy;

// Drawing

function headingText() {
  if (state.hold !== "yours" || state.closed) return state.hold === "free" ? "Which button pays more?" : state.name;
  return `${state.name}: ${state.end ? "game over" : `round ${state.finished_rounds + 1} of ${state.rounds}`}`;
}

function statusText() {
  if (state.handed_over) return "The host has handed your seat to the computer.";
  return isToChoose() ? "Choose a button." : "Waiting for the other players…";
}

function outcome() {
  const last = state.own.at(-1);
  if (!last || state.handed_over) return "";
  if (!last.by_policy) return verdict(last);
  return element("span", {}, `Time ran out. The computer chose ${last.button}: `, verdict(last));
}

function wins() {
  const tally = (moves) => `${counted(moves.filter((move) => move.win).length, "win")} in ${counted(moves.length, "round")}`;
  const [mine, others] = [state.own.filter((move) => !move.by_policy), state.own.filter((move) => move.by_policy)];
  return [`You: ${tally(mine)}`, others.length ? element("small", {}, `The computer, for you: ${tally(others)}`) : ""];
}

function renderButtons() {
  if (!byId("buttons").children.length) {
    byId("buttons").append(...state.buttons.map((name) => element("button", { onclick: () => choose(name) }, name)));
  }
  // Not `disabled`, which would take the keyboard's focus away every round.
  for (const button of byId("buttons").children) button.setAttribute("aria-disabled", !mayChoose());
}

function renderCountdown() {
  const seconds = Math.max(0, Math.ceil((deadline - performance.now()) / 1000));
  setText(byId("countdown"), deadline && mayChoose() ? `${Math.min(seconds, Math.ceil(state.rules.time_limit))} s left` : "");
}

function render() {
  if (!state || busy) return;
  document.title = state.name;
  setText(byId("heading"), headingText());
  byId("closed").hidden = !state.closed;
  for (const hold of ["free", "taken"]) byId(hold).hidden = state.closed || state.hold !== hold;
  byId("playing").hidden = !isPlaying();
  byId("record").hidden = state.hold !== "yours";
  for (const id of ["rules", "rules-again"]) byId(id).replaceChildren(...rulesParts(state.name, state.rules));
  if (state.hold !== "yours") return;
  const round = state.finished_rounds + 1;
  if (mayChoose() && openRound !== round) [openRound, openedAt] = [round, performance.now()];
  byId("outcome").replaceChildren(outcome());
  setText(byId("status"), statusText());
  byId("wins").replaceChildren(...wins());
  if (state.end) byId("end").replaceChildren(...endingParts(state));
  renderButtons();
  renderCountdown();
  renderHistory(byId("history"), state);
}

// Talking to the server

function accept(next) {
  byId("offline").hidden = true;
  if (!next) return;
  state = next;
  deadline = next.seconds_left == null ? null : performance.now() + 1000 * next.seconds_left;
}

function ask() {
  const known = state ? `&known=${state.stamp}` : "";
  return call(`${location.pathname}/view?window=${windowKey}${known}`);
}

// Sending twice is safe: the server takes one choice for each round.
async function send(path, body) {
  for (let refused = false; ; ) {
    try {
      return accept(await (refused ? ask() : call(location.pathname + path, { ...body, window: windowKey })));
    } catch (error) {
      if (error instanceof Refusal && !refused) {
        refused = true;
        setText(byId("refusal"), sentence(`Your click did not count: ${error.message}`));
      } else {
        byId("offline").hidden = false;
        await pause(RETRY_MS);
      }
    }
  }
}

// The page stands still, and takes no clicks, for at least the suspense.
async function holdStill(work) {
  busy = true;
  clicks++;
  if (isPlaying()) renderButtons();
  renderCountdown();
  await Promise.all([work?.(), pause(SUSPENSE_MS)]);
  busy = false;
  render();
  wake();
}

function choose(button) {
  if (!mayChoose()) return;
  const choice = { round: openRound, button, response_ms: Math.round(performance.now() - openedAt) };
  for (const id of ["outcome", "status", "refusal"]) setText(byId(id), "");
  holdStill(() => send("/choice", choice));
}

async function join(takeOver) {
  if (busy) return;
  setText(byId("refusal"), "");
  await holdStill(() => send("/join", { take_over: takeOver, text_read: state.rules.instructions }));
  if (state.hold === "yours") scrollTo(0, 0);
  else byId("refusal").scrollIntoView();
}

async function lookForNews() {
  const [clicksBefore, couldChoose] = [clicks, mayChoose()];
  const next = await ask();
  if (clicks !== clicksBefore) return; // the reply to a click is newer
  accept(next);
  // A click that was meant for the round that has just timed out must not land in the next.
  if (next && couldChoose && isToChoose() && openRound !== state.finished_rounds + 1) {
    byId("outcome").replaceChildren(outcome());
    await holdStill();
  } else if (next) render();
}

function msUntilNextLook() {
  if (!byId("offline").hidden) return RETRY_MS;
  if (state.end) return SOON_MS;
  if (!isPlaying() || state.handed_over) return AT_LEISURE_MS;
  if (!isToChoose() || (state.rules.time_limit && !deadline)) return SOON_MS;
  return deadline ? Math.min(AT_LEISURE_MS, Math.max(0, deadline - performance.now()) + 50) : AT_LEISURE_MS;
}

byId("start").onclick = () => join(false);
byId("take-over").onclick = () => join(true);
document.addEventListener("keydown", (event) => {
  const name = event.key.toUpperCase();
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const plain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey);
  if (plain && mayChoose() && state.buttons.includes(name)) choose(name);
});
document.addEventListener("visibilitychange", () => wake());
addEventListener("resize", render);
setInterval(renderCountdown, 200);

while (state?.end?.target_ucb_here == null) {
  if (!busy) await lookForNews().catch(() => (byId("offline").hidden = false));
  await new Promise((resume) => setTimeout((wake = resume), msUntilNextLook()));
}
