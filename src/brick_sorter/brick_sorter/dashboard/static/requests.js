// Talks to the line, and tells the operator what came of it.

import { byId, write } from "./dom.js";

const NOTICE_MS = 8000;
let noticeTimer;

async function request(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    throw new Error("The line does not answer.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const get = (path, timeoutMs = 30000) => request(path, { signal: AbortSignal.timeout(timeoutMs) });

export function post(path, body = {}) {
  return request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export const order = (name, value = null) => post("/api/order", { order: name, value });

// Gives every crop the label, and offers to undo it. "" skips them, and null puts them back in the queue.
export async function relabel(ids, label, text, onChange) {
  const { before } = await post("/api/labels", { labels: Object.fromEntries(ids.map((id) => [id, label])) });
  const undo = async () => {
    await post("/api/labels", { labels: before });
    notify("Undone.");
    await onChange(true);
  };
  notify(text, { undo });
  await onChange(false);
}

// An offer to undo stays until the next notice.
export function notify(text, { undo, bad = false } = {}) {
  const notice = byId("notice");
  notice.hidden = false;
  notice.classList.toggle("bad", bad);
  write(byId("notice-text"), text);
  Object.assign(byId("undo"), { hidden: !undo, onclick: undo ? telling(undo) : null });
  clearTimeout(noticeTimer);
  if (!undo) noticeTimer = setTimeout(dismiss, NOTICE_MS);
}

export function dismiss() {
  byId("notice").hidden = true;
}

// A handler that shows the refusal if `act` fails.
export function telling(act) {
  return async (...given) => {
    try {
      await act(...given);
    } catch (error) {
      notify(error.message, { bad: true });
    }
  };
}

// The next call waits for the last, so a slow browser just gets fewer answers.
export async function repeat(periodMs, act) {
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, periodMs));
    if (!document.hidden) await act().catch(console.error);
    await pause;
  }
}
