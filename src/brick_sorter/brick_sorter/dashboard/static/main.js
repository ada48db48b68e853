// The frame around the pages: the line's state, its buttons, and which page shows.

import * as correct from "./correct.js";
import { byId, write } from "./dom.js";
import * as machine from "./machine.js";
import { dismiss, get, order, repeat, telling } from "./requests.js";
import * as teach from "./teach.js";
import * as watch from "./watch.js";
import { STATES } from "./words.js";

const STATUS_MS = 250;
const LOST_AFTER_MS = 1500;
const PAGES = { watch, correct, teach, machine };
const ALLOWED_IN = { start: ["idle", "paused"], pause: ["running", "waiting"], reset: ["stopped"] };

function showState(state, word, detail) {
  document.body.dataset.state = state;
  write(byId("state"), word);
  write(byId("banner"), detail);
  byId("banner").hidden = !detail;
  for (const [name, states] of Object.entries(ALLOWED_IN)) byId(name).disabled = !states.includes(state);
}

function showLost(cause) {
  showState("lost", "No connection", `${cause} The belt may still be moving: use the machine's own stop.`);
}

async function refresh() {
  let status;
  try {
    status = await get("/api/status", LOST_AFTER_MS);
  } catch (error) {
    showLost(error.name === "Error" ? error.message : "The line does not answer.");
    return;
  }
  const { belt } = status;
  document.body.classList.toggle("naming-only", !status.machine);
  if (!status.machine) showState("running", "Watching", "");
  else if (!belt) showLost("The conveyor does not answer.");
  else showState(belt.state, STATES[belt.state], belt.detail + (belt.state === "stopped" ? " Press Reset, then Start." : ""));
  for (const page of Object.values(PAGES)) page.update(status);
}

function turnPage() {
  const asked = location.hash.slice(1);
  const name = Object.hasOwn(PAGES, asked) ? asked : "watch";
  for (const page of document.querySelectorAll("[data-page]")) page.hidden = page.dataset.page !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  dismiss();
  scrollTo(0, 0);
  if (PAGES[name].open) telling(PAGES[name].open)();
}

for (const button of document.querySelectorAll("[data-order]")) {
  button.onclick = telling(() => order(button.dataset.order));
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !document.body.classList.contains("naming-only")) byId("stop").click();
});
addEventListener("hashchange", turnPage);
turnPage();
repeat(STATUS_MS, refresh);
