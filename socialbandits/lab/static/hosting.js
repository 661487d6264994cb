// What the host's pages share.
import { Refusal, call, inLab, sentence } from "./shared.js";

export const HOST = inLab(`/host/${location.pathname.match(/\/host\/([^/]+)(\/sheet)?$/)[1]}`);
export const codeOf = (seat) => `${HOST}/qr?link=${encodeURIComponent(inLab(seat.link))}`;
export const isOver = (game) => game.finished_rounds === game.rounds;
export const isPersons = (seat) => seat.played_by === "person";

// Gives the reply, or else shows why there is none, beside the control that was used.
export async function act(problem, path, body, patienceMs) {
  problem.textContent = "";
  try {
    return await call(HOST + path, body, patienceMs);
  } catch (error) {
    problem.textContent = error instanceof Refusal ? sentence(error.message) : "The server did not confirm that. Check whether it happened before you try again.";
    problem.scrollIntoView({ block: "nearest" });
    return null;
  }
}
