export const byId = (id) => document.getElementById(id);
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
export const counted = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/[^.?]$/, "$&.");

// Children are appended as nodes or as plain text, never as HTML.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Text that stays the same is left alone, so it stays selected and is not read out again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// The lab may lie at any path behind a proxy. This file is always in its folder "static".
export const inLab = (path) => new URL(`..${path}`, import.meta.url).href;

export class Refusal extends Error {}

// Throws a Refusal if the server says no. Any other error, silence included, may pass.
export async function call(address, body, patienceMs = 4000) {
  const sending = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patienceMs);
  try {
    const reply = await fetch(address, { ...sending, signal: giveUp.signal });
    if (reply.status === 204) return null;
    const content = await reply.json();
    if (reply.ok) return content;
    throw reply.status < 500 ? new Refusal(content.detail) : new Error(content.detail);
  } finally {
    clearTimeout(timer);
  }
}
