// The Watch page: figures, the last parts, bins, rejects, health and the kit.

import { bringUp } from "./correct.js";
import { byId, crop, make, reconcile, render, write } from "./dom.js";
import { showLive } from "./live.js";
import { get, notify, order, repeat, telling } from "./requests.js";
import { REASONS, binName, counted, percent } from "./words.js";

const NEARLY_FULL = 0.9;
const HOLD_MS = 1500;
let heldUntil = 0;

export function update(status) {
  showFigures(status.figures);
  if (performance.now() > heldUntil) reconcile(byId("parts"), status.parts, (part) => part.id, partCard);
  if (status.belt) showBins(status.belt.bins);
  reconcile(byId("health"), status.health, (each) => JSON.stringify(each), healthRow);
  byId("kit").hidden = !status.has_kit;
}

function showFigures({ total, per_minute, rejects, latency_s }) {
  const rejected = rejects.reduce((sum, [, count]) => sum + count, 0);
  write(byId("total"), total.toLocaleString());
  write(byId("rate"), Math.round(per_minute));
  write(byId("reject-rate"), total ? percent(rejected / total) : "–");
  write(byId("latency"), latency_s === null ? "–" : `${latency_s.toFixed(2)} s`);
  const create = ([reason]) => make("li", { className: "pair" }, make("span", {}, REASONS[reason]), make("b"));
  reconcile(byId("rejects"), rejects, ([reason]) => reason, create, (row, [, count]) => {
    write(row.lastChild, `${count.toLocaleString()} · ${percent(count / total)}`);
  });
}

function partCard(part) {
  const sure = `${part.unknown ? "Only " : ""}${percent(part.score)} sure`;
  const rejected = part.bin === "reject";
  const card = make(
    "button",
    { className: "part", title: part.name, disabled: !part.teachable, onclick: () => bringUp(part) },
    make("span", { className: "pictures" }, part.pictured && crop(part.id), part.part && render(part.part, part.colour)),
    make("b", { className: "name" }, part.name || "Not named"),
    part.part && make("span", { className: "quiet" }, `${sure} · ${part.colour}`),
    part.bin && make("span", { className: rejected ? "tag rejected" : "tag" }, binName(part.bin)),
    part.bin && part.reason !== "sorted" && make("span", { className: "quiet" }, REASONS[part.reason]),
  );
  return make("li", {}, card);
}

function showBins(bins) {
  const most = Math.max(10, ...bins.map((bin) => bin.count));
  reconcile(byId("bins"), bins, (bin) => bin.name, binRow, (row, { name, count, capacity }) => {
    write(row.querySelector("b"), count.toLocaleString() + (capacity ? ` of ${capacity.toLocaleString()}` : ""));
    const level = capacity ? (count >= NEARLY_FULL * capacity ? "full" : "") : name === "reject" ? name : "unlimited";
    Object.assign(row.querySelector("progress"), { max: capacity || most, value: count, className: `gauge ${level}` });
  });
}

// A stray tap would let a full bin overflow, so the button asks once more.
function binRow({ name }) {
  const button = make("button", { className: "small", ariaLabel: `${binName(name)} is emptied` }, "Emptied");
  const ask = (asking) => {
    button.classList.toggle("primary", asking);
    write(button, asking ? "Sure?" : "Emptied");
  };
  button.onblur = () => ask(false);
  button.onclick = telling(async () => {
    const sure = button.classList.contains("primary");
    ask(!sure);
    button.focus();
    if (!sure) return notify(`Press again to set the count of ${binName(name)} to zero.`);
    await order("bin_emptied", name);
    notify(`${binName(name)} is empty.`);
  });
  const title = make("span", { className: "pair" }, make("span", {}, binName(name)), make("b"));
  return make("li", { className: "bin" }, title, make("progress", { ariaLabel: binName(name) }), button);
}

function healthRow({ name, level, text }) {
  return make("li", { className: `health ${level}` }, make("b", {}, name), make("span", { className: "quiet" }, text));
}

async function showKit() {
  if (!byId("kit").clientWidth) return;
  const { wanted, missing, lots, more_lots } = await get("/api/kit");
  const unlisted = more_lots ? `; ${counted(more_lots, "kind")} not listed` : "";
  write(byId("kit-summary"), `${missing.toLocaleString()} of ${counted(wanted, "part")} missing${unlisted}`);
  Object.assign(byId("kit-found"), { max: wanted, value: wanted - missing });
  reconcile(byId("lots"), lots, (lot) => `${lot.part} ${lot.colour}`, lotRow, (row, lot) => {
    write(row.lastChild, `× ${lot.missing}`);
  });
}

function lotRow({ part, name, colour }) {
  const words = make("span", {}, name || part, make("small", { className: "quiet" }, `${part} · ${colour || "any colour"}`));
  return make("li", { className: "lot" }, render(part, colour), words, make("b"));
}

// The list holds still under a finger or a pointer, so that a tap lands on the part that it was aimed at.
for (const kind of ["pointerdown", "pointermove", "keyup"]) {
  byId("parts").addEventListener(kind, () => (heldUntil = performance.now() + HOLD_MS));
}
repeat(100, showLive);
repeat(1000, showKit);
