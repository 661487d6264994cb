export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// Children are appended as nodes or as plain text, never as HTML.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

export class Refusal extends Error {}

// Throws a Refusal if the server says no; any other error is worth trying again.
export async function call(path, body) {
  const sending = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(location.pathname + path, sending);
  const content = await reply.json();
  if (reply.ok) return content;
  throw reply.status < 500 ? new Refusal(content.detail) : new Error(content.detail);
}
