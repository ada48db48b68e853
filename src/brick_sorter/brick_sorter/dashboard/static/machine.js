// The Machine page: belt speed, gate tests, and a fresh count.

import { byId, make, reconcile, write } from "./dom.js";
import { notify, order, post, telling } from "./requests.js";
import { binName } from "./words.js";

const SETTLE_MS = 1500;
const slider = byId("speed");
let touchedAt = -Infinity;

const showSpeed = () => write(byId("set-speed"), `${slider.value} cm/s`);

export function update({ machine, belt }) {
  if (!machine || !belt) return;
  [slider.min, slider.max] = machine.speeds_mps.map((speed) => Math.floor(speed * 200 + 1e-6) / 2);
  if (performance.now() - touchedAt > SETTLE_MS && !slider.matches(":active")) slider.value = belt.set_speed_mps * 100;
  showSpeed();
  write(byId("measured-speed"), `Moving at ${Math.max(0, belt.speed_mps * 100).toFixed(0)} cm/s`);
  const moving = ["running", "waiting"].includes(belt.state);
  write(byId("gate-hint"), moving ? "Pause or stop the line first" : "It moves for one second. Keep fingers clear");
  reconcile(byId("gates"), machine.gates, (bin) => bin, gateButton, (button) => (button.disabled = moving));
}

function gateButton(bin) {
  const onclick = telling(async () => {
    await order("test_gate", bin);
    notify(`Testing ${binName(bin)}.`);
  });
  return make("button", { onclick }, binName(bin));
}

slider.oninput = () => {
  touchedAt = performance.now();
  showSpeed();
};
slider.onchange = telling(() => order("set_belt_speed", slider.valueAsNumber / 100));
byId("count-again").onclick = telling(async () => {
  await post("/api/count-again");
  notify("Counting from zero.");
});
