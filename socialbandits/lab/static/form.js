// The form for a new game. It starts from the command's settings.
import { act } from "./hosting.js";
import { byId, element, pause, setText } from "./shared.js";

const DOUBLE_CLICK_MS = 1500;
const DRAWING_MS = 120_000; // the first game of an install waits for the compiler

export function setUpForm({ values, networks, policies, graph_seats }, onAdded) {
  const form = byId("new");
  const fields = form.elements;
  const option = ([value, meaning]) => element("option", { value }, meaning ? `${value}: ${meaning}` : value);
  fields.network.append(...Object.entries(networks).map(option));
  fields.policy.append(...policies.map((name) => option([name])));
  for (const [name, value] of Object.entries(values)) fields[name].value = value ?? "";

  form.oninput = () => {
    fields.people.readOnly = graph_seats !== null && fields.network.value === values.network;
    if (fields.people.readOnly) fields.people.value = Math.max(0, graph_seats - fields.agents.value);
  };
  form.oninput();

  form.onsubmit = async (event) => {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(form));
    for (const name of ["people", "agents", "rounds", "time_limit"]) typed[name] = typed[name] === "" ? null : Number(typed[name]);
    byId("add").disabled = true;
    setText(byId("added"), "Adding…");
    const game = await act(byId("problem"), "/form", typed, DRAWING_MS);
    byId("added").replaceChildren(game ? element("a", { href: `#game-${game.game}` }, `Game ${game.game} was added.`) : "");
    if (game) {
      onAdded(game);
      await pause(DOUBLE_CLICK_MS);
    }
    byId("add").disabled = false;
  };
  byId("add").disabled = false;
}
