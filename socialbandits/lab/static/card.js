// One game on the host's page. It is built once and then updated in place, so that no click,
// selection or typed text is lost to a redraw.
import { HOST, act, codeOf, isOver, isPersons } from "./hosting.js";
import { byId, counted, inLab, pause, setText } from "./shared.js";

const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const isAbsent = (game, seat) => isPersons(seat) && !isOver(game) && !game.archived && !(seat.joined && seat.connected);

function setupText(game) {
  const people = game.seats.filter((seat) => seat.link).length;
  const agents = game.seats.length - people;
  const seats = counted(people, "person", "people") + (agents ? ` and ${counted(agents, "policy seat")}` : "");
  const limit = game.time_limit ? `${game.time_limit} s a round, then ${game.stand_in} plays` : "no time limit";
  return `${seats} · chances ${game.means.join(" ")} · ${limit}`;
}

function progressText(game) {
  const played = `${game.finished_rounds} of ${counted(game.rounds, "round")} played.`;
  if (isOver(game) || game.archived) return isOver(game) ? `Finished: ${played}` : played;
  const missing = game.seats.filter((seat) => isPersons(seat) && !seat.joined).length;
  const clock = game.paused ? " The clock is paused." : " The clock starts when all have joined.";
  return played + (missing ? ` ${counted(missing, "person has", "people have")} not joined.` : "") + (game.time_limit && !game.on_the_clock ? clock : "");
}

function doingText(game, seat) {
  if (!isPersons(seat)) return seat.link ? `handed to ${seat.played_by}` : `played by ${seat.played_by}`;
  if (!seat.joined) return "not joined";
  if (isOver(game) || game.archived) return "joined";
  return (seat.waiting ? "choosing" : "has chosen") + (seat.connected ? "" : ", but page not open");
}

function nowText(game, seat) {
  const notes = [doingText(game, seat)];
  if (seat.timed_out) notes.push(counted(seat.timed_out, "time-out"));
  if (seat.windows > 1) notes.push(`seat taken ${seat.windows} times`);
  return notes.join("; ");
}

function seesText(game, seat) {
  if (!seat.sees) return "nobody";
  return seat.sees === game.seats.length - 1 ? "everyone" : counted(seat.sees, "other");
}

// navigator.clipboard does not exist over plain HTTP, as in a classroom.
async function copy(link, button) {
  getSelection().selectAllChildren(link);
  setText(button, document.execCommand("copy") ? "Copied" : "Press Ctrl-C");
  await pause(1500);
  setText(button, "Copy");
}

function showCode(seat) {
  setText(byId("code").querySelector("h2"), seat.name);
  const image = byId("code").querySelector("img");
  image.removeAttribute("src"); // or the last seat's code would show while this one loads
  image.src = codeOf(seat);
  byId("code").showModal();
}

function askToHandOver(game, seat, handOver) {
  const dialog = byId("handing");
  setText(dialog.querySelector("h2"), `Hand over ${seat.name}?`);
  dialog.querySelector("select").value = game.stand_in;
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue && handOver(dialog.querySelector("select").value);
  dialog.showModal();
}

function seatRow(game, seat, handOver) {
  const row = fromTemplate("seat");
  const part = (name) => row.querySelector(name);
  setText(part(".name"), seat.name);
  setText(part(".label"), game.has_own_labels ? `node “${seat.label}”` : "");
  setText(part(".sees"), seesText(game, seat));
  for (const each of row.querySelectorAll("a, button")) each.hidden = !seat.link;
  if (seat.link) Object.assign(part("a"), { href: inLab(seat.link), textContent: inLab(seat.link) });
  part(".copy").onclick = () => copy(part("a"), part(".copy"));
  part(".qr").onclick = () => showCode(seat);
  part(".hand-over").onclick = () => askToHandOver(game, seat, handOver);
  return row;
}

export class Card {
  constructor(game, onChanged) {
    this.node = Object.assign(fromTemplate("card"), { id: `game-${game.game}` });
    const change = async (path, body, problem = this.part(".problem")) => {
      const changed = await act(problem, `/games/${game.game}${path}`, body);
      if (changed) onChanged(changed);
      return changed;
    };
    // The second click of a double click would undo the first, or hit the card that moved up.
    const once = (action) => (event) => event.detail < 2 && action();
    setText(this.part("h2"), `Game ${game.game}: ${game.network}`);
    setText(this.part(".setup"), setupText(game));
    this.part(".sheet").href = `${HOST}/sheet?game=${game.game}`;
    this.part(".export").href = `${HOST}/games/${game.game}/export`;
    this.part(".clock").onclick = once(() => change("/clock", { runs: !this.game.on_the_clock }));
    this.part(".archive").onclick = once(() => this.mayArchive() && change("/archive", { archived: !this.game.archived }));
    this.part("textarea").oninput = () => setText(this.part(".saved"), "Not saved yet.");
    this.part(".save").onclick = async () => {
      if (await change("/instructions", { text: this.part("textarea").value }, this.part(".saved"))) setText(this.part(".saved"), "Saved.");
    };
    const rows = game.seats.map((seat, index) => seatRow(game, seat, (policy) => change(`/seats/${index}`, { policy })));
    this.part("tbody").append(...rows);
  }

  part(name) {
    return this.node.querySelector(name);
  }

  mayArchive() {
    const { game } = this;
    const isUnderWay = game.begun && !game.archived && !isOver(game);
    return !isUnderWay || confirm(`Game ${game.game} is under way. Its players cannot go on until you restore it. Archive it?`);
  }

  update(game) {
    const isOpen = !isOver(game) && !game.archived;
    setText(this.part(".progress"), progressText(game));
    setText(this.part(".archive"), game.archived ? "Restore" : "Archive");
    setText(this.part(".clock"), game.on_the_clock ? "Pause the clock" : "Start the clock");
    this.part(".clock").hidden = !(isOpen && game.time_limit);
    this.part(".sheet").hidden = !isOpen;
    this.updateText(game);
    for (const [index, seat] of game.seats.entries()) {
      const row = this.part("tbody").rows[index];
      setText(row.querySelector(".now"), nowText(game, seat));
      row.querySelector(".now").classList.toggle("absent", isAbsent(game, seat));
      row.querySelector(".hand-over").hidden = !(isOpen && isPersons(seat));
    }
    this.game = game;
  }

  updateText(game) {
    const box = this.part("textarea");
    const notes = [game.instructions ? "" : "none", game.begun ? "fixed, since someone has joined" : ""].filter(Boolean);
    setText(this.part("summary"), `Your text for the players${notes.length ? ` (${notes.join("; ")})` : ""}`);
    if (game.instructions !== this.game?.instructions || game.begun !== this.game.begun) box.value = game.instructions;
    box.readOnly = this.part(".save").hidden = game.begun;
  }
}
