// The last page: the chances beside what happened, and the player's regret beside the policies'.
import { counted, element } from "./shared.js";

const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
const table = (id, headings, rows) => element("table", { id }, row("th", headings), ...rows.map((cells) => row("td", cells)));
const explained = (name, note) => element("span", {}, name, element("small", {}, note));
const about = (regret) => (regret === null ? "working…" : `about ${regret.toFixed(1)}`);

function chances({ buttons, own, end }) {
  const rows = buttons.map((button, index) => {
    const chosen = own.filter((move) => !move.by_policy && move.button === button);
    return [button, `${+(100 * end.means[index]).toPrecision(6)}%`, chosen.length, chosen.filter((move) => move.win).length];
  });
  return table("chances", ["Button", "Chance of winning", "Times you chose it", "Your wins"], rows);
}

function ownRegrets({ own, end }) {
  const byPolicy = own.filter((move) => move.by_policy).length;
  if (!byPolicy) return [["You", end.by_person.toFixed(2)]];
  return [
    [`You, in the ${counted(own.length - byPolicy, "round")} that you played`, end.by_person.toFixed(2)],
    [`The computer, in the ${counted(byPolicy, "round")} that it played for you`, end.by_policy.toFixed(2)],
    ["Your seat, in all", end.regret.You.toFixed(2)],
  ];
}

function yardsticks({ neighbours, end }) {
  const ucb = [explained("UCB in your seat", "A program that favours buttons that have paid well or that it has seldom tried. It ignores other players."), about(end.regret.UCB)];
  if (!neighbours.length) return [ucb];
  return [
    ucb,
    [explained("Target-UCB in your seat", "Like UCB, but it explores a button only as far as the players it sees have tried it more. It was shown the choices that you were shown."), about(end.target_ucb_here)],
    [explained("Target-UCB in every seat", "Its regret in your seat, had all the others played Target-UCB too."), about(end.regret["Target-UCB"])],
  ];
}

export const endingParts = (state) => [
  element("h2", {}, "The buttons"),
  chances(state),
  element("h2", {}, "How you did"),
  element("p", {}, "Regret is the number of wins given up, on average, by not always choosing the best button. Lower is better."),
  table("regret", ["Who", "Regret"], [...ownRegrets(state), ...yardsticks(state)]),
  element("p", {}, element("small", {}, `A program’s regret is its mean over ${state.end.runs} simulated games of ${counted(state.rounds, "round")}.`)),
];
