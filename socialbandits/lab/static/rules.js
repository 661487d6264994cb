// The instructions. Each sentence must be true of this seat, in any network.
import { counted, element } from "./shared.js";

function whomYouSee({ others, sees }) {
  if (sees === 0) return "You see none of the others’ choices or results.";
  const whom = others === 1 ? "the other player" : sees === others ? `all ${others} others` : `${sees} of the ${others} others`;
  const notAll = sees < others ? " You do not see everyone." : "";
  return `After each round you see which button was chosen by ${whom}, but never whether they won.${notAll}`;
}

function whoSeesYou({ others, seen_by, is_mutual }) {
  if (seen_by === 0) return "No other player sees your choices or your results.";
  const some = others === 1 ? "The other player sees" : `${seen_by} of the others ${seen_by === 1 ? "sees" : "see"}`;
  return `${is_mutual ? "They see" : some} your choices, but never whether you won.`;
}

function aboutOthers(rules) {
  if (rules.others === 0) return ["You play alone."];
  const face = counted(rules.others, "other player faces", "other players face");
  return [`${face} the same buttons, with the same chances. Their choices do not change your chances.`, whomYouSee(rules), whoSeesYou(rules)];
}

export function rulesParts(name, rules) {
  const points = [
    `You play ${counted(rules.rounds, "round")}. In each, choose one of ${rules.buttons} buttons: click it, or press its letter.`,
    "Each button wins with its own chance, which stays the same all game. You are not told the chances. Win as often as you can.",
    ...aboutOthers(rules),
  ];
  if (rules.time_limit) {
    points.push(`You have ${counted(rules.time_limit, "second")} for each round. If you have not chosen by then, the computer chooses for you.`);
  }
  return [
    element("p", {}, "Your seat is called ", element("b", {}, name), ". Give that name if you need the host."),
    element("ul", {}, ...points.map((point) => element("li", {}, point))),
    rules.instructions ? element("p", { className: "from-host", dir: "auto" }, rules.instructions) : "",
  ];
}
