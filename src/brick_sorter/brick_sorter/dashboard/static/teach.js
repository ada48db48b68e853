// The Teach page: learn from the corrections, see what it gained, and go back.

import { byId, crop, make, render, write } from "./dom.js";
import { get, notify, post, relabel, telling } from "./requests.js";
import { counted, percent } from "./words.js";

const SHOWN_CROPS = 30;
let corrected;

export function update({ model, corrected: count }) {
  if (corrected !== count && byId("corrections").clientWidth) telling(open)();
  corrected = count;
  const { current, other, busy, teachable } = model;
  byId("teach").disabled = busy || !count || !teachable;
  byId("teaching").hidden = !busy;
  byId("exports").hidden = !count;
  write(byId("teach-hint"), hint(model, count));
  write(byId("model"), current ? `What you taught on ${when(current)}, from ${counted(current.outcome.corrections, "correction")}.` : "The original model.");
  write(byId("model-path"), model.path);
  const otherIsNewer = other && other.time_s > (current?.time_s ?? 0);
  Object.assign(byId("other-model"), { hidden: !current && !other, disabled: busy });
  write(byId("other-model"), otherIsNewer ? "Use the newer model" : "Go back to the previous model");
  const newest = otherIsNewer ? other : current;
  byId("outcome").hidden = !newest;
  if (newest) showOutcome(newest.outcome);
}

const when = ({ time_s }) => new Date(time_s * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function hint({ busy, teachable }, count) {
  if (!teachable) return "This model cannot be taught here. Download the corrections as COCO, for brick-train finetune.";
  if (busy) return "Working on it. The line keeps sorting.";
  if (!count) return "Correct a few parts first. Three or more of each, lying differently, work best.";
  return `It learns from your ${counted(count, "correction")}, while the line keeps sorting.`;
}

function showOutcome({ held_out, right_before, right_after, unexpected }) {
  byId("scores").hidden = !held_out;
  for (const [id, right] of [["before", right_before], ["after", right_after]]) {
    Object.assign(byId(id), { max: held_out, value: right });
    write(byId(`${id}-text`), `${percent(right / held_out)} · ${right} of ${held_out}`);
  }
  const test = held_out
    ? `Named rightly by the original model and by the newest, on ${counted(held_out, "correction")} kept aside for the test.`
    : "There was nothing to test it on: that takes two corrections with the same name.";
  const left = unexpected.length ? ` The line's catalogue leaves out ${unexpected.join(", ")}, so it will not use that name.` : "";
  write(byId("outcome-text"), test + left);
}

export async function open() {
  byId("corrections").replaceChildren(...(await get("/api/corrections")).map(labelRow));
}

function labelRow({ part, name, ids, unrouted }) {
  const takeBack = (id) => telling(() => relabel([id], null, `One picture of ${name} is back in the queue.`, open));
  const crops = ids.slice(0, SHOWN_CROPS).map((id, index) =>
    make("button", { ariaLabel: `Take back picture ${index + 1} of ${name}`, onclick: takeBack(id) }, crop(id)),
  );
  const note = [part !== name && part, counted(ids.length, "picture"), unrouted && "no bin takes it until the line file has a route for it"];
  const words = make("span", {}, make("b", {}, name), make("small", { className: "quiet" }, note.filter(Boolean).join(" · ")));
  return make("li", {}, make("div", { className: "lot" }, render(part), words), make("div", { className: "crops" }, ...crops));
}

byId("teach").onclick = telling(async () => {
  const { switched } = await post("/api/teach");
  notify(switched ? "The line now uses what you taught." : "The new model did worse in the test, so the line keeps the one it has.", { bad: !switched });
});
byId("other-model").onclick = telling(async () => {
  await post("/api/use-other-model");
  notify("The model is switched.");
});
