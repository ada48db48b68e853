// The Correct page. It changes only when the operator acts, so nothing moves under a finger.

import { byId, crop, make, render, write } from "./dom.js";
import { get, notify, relabel, telling } from "./requests.js";
import { REASONS, counted, percent } from "./words.js";

const MAX_LABEL_LENGTH = 80;
const SHOWN_MATCHES = 6;
const DOUBLE_TAP_MS = 400;
let parts = [];
let chosen = null;
let waiting = 0;
let waitingWhenShown = Infinity;
let loading = null;

export function update(status) {
  waiting = status.waiting;
  waitingWhenShown = Math.min(waitingWhenShown, waiting);
  write(byId("waiting"), waiting > 99 ? "99+" : waiting);
  byId("waiting").hidden = !waiting;
  byId("more").hidden = waiting <= waitingWhenShown;
  const bare = byId("queue").clientWidth && !byId("queue").children.length;
  if (bare && !loading && !byId("more").hidden) byId("more").click();
}

// Puts one of the last parts at the head of the queue, even if the line was sure of it.
export function bringUp(sample) {
  chosen = { samples: [sample], candidates: sample.candidates.slice(0, 3), colour: sample.colour };
  location.hash = "correct";
}

export async function open() {
  const first = chosen;
  chosen = null;
  const asked = (loading = Promise.all([get("/api/parts"), get("/api/queue")]));
  await Promise.allSettled([asked]);
  // An answer that a later one, or the operator, has overtaken would wipe out what is being typed.
  if (loading !== asked) return;
  loading = null;
  const [known, groups] = await asked;
  parts = known;
  waitingWhenShown = groups.length ? Infinity : 0;
  const others = groups
    .map((group) => ({ ...group, samples: group.samples.filter(({ id }) => id !== first?.samples[0].id) }))
    .filter((group) => group.samples.length);
  byId("queue").replaceChildren(...[...(first ? [first] : []), ...others].map(groupCard));
  if (first) byId("correct-title").focus();
}

function groupCard({ samples, candidates, colour }) {
  const ticks = samples.map(({ id }, index) =>
    make("input", { type: "checkbox", checked: true, value: id, ariaLabel: `Picture ${index + 1}` }),
  );
  const card = make("li", { className: "card group", tabIndex: -1 });
  const decide = telling(async (label, name) => {
    const ticked = ticks.filter((tick) => tick.checked && !tick.parentNode.hidden);
    if (!ticked.length) return notify("Tick at least one picture first.");
    const text = `${counted(ticked.length, "picture")} ${label ? `named ${name}` : "skipped"}.`;
    await relabel(ticked.map((tick) => tick.value), label, text, (undone) => settle(card, ticks, ticked, undone));
    if (label && !parts.some((known) => known.part === label)) parts.push({ part: label, name, aliases: [] });
  });
  const choice = ({ part, name }, note) => {
    const words = make("span", {}, make("b", {}, name), make("small", { className: "quiet" }, note));
    return make("button", { className: "choice", onclick: () => decide(part, name) }, render(part, colour), words);
  };
  const guesses = candidates.map(([number, score]) => {
    const known = parts.find(({ part, aliases }) => part === number || aliases.includes(number));
    return choice(known ?? { part: number, name: number }, `${number} · ${percent(score)}`);
  });
  const choices = make("div", { className: "choices" }, ...guesses);
  const search = make("input", {
    type: "text",
    placeholder: "Search, or add a name",
    ariaLabel: "Search by part number or name, or type a new label",
    maxLength: MAX_LABEL_LENGTH,
    autocomplete: "off",
    autocapitalize: "none",
    oninput: () => choices.replaceChildren(...(search.value.trim() ? found(search.value.trim(), choice) : guesses)),
    onkeydown: (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      choices.firstChild?.focus();
    },
  });
  const reasons = new Set(samples.map(({ reason }) => (!reason || reason === "sorted" ? "" : REASONS[reason])));
  card.append(
    make("h3", {}, samples.length > 1 ? "These look alike" : "One part", make("small", {}, [...reasons].filter(Boolean).join(" · "))),
    make("div", { className: "crops" }, ...ticks.map((tick) => make("label", {}, tick, crop(tick.value)))),
    make("div", { className: "search" }, search, make("button", { onclick: () => decide("") }, "Skip")),
    choices,
  );
  return card;
}

// Pictures that were left unticked stay, ticked, for a name of their own.
function settle(card, ticks, decided, undone) {
  for (const tick of decided) tick.parentNode.hidden = !undone;
  for (const tick of ticks) tick.checked = !undone || decided.includes(tick);
  loading = null;
  const queue = byId("queue");
  const done = ticks.every((tick) => tick.parentNode.hidden);
  const next = done ? (card.nextSibling ?? byId("correct-title")) : card;
  if (done) card.remove();
  else if (!card.isConnected) queue.prepend(card);
  next.focus({ preventScroll: !undone });
  // The next card slides under the finger.
  queue.classList.add("settling");
  setTimeout(() => queue.classList.remove("settling"), DOUBLE_TAP_MS);
  if (!queue.children.length) return open();
}

// `2x4` finds "Brick 2 x 4", and `axle 1` does not find "Axle 12".
const wordsOf = (text) => text.toLowerCase().replace(/(?<=\d)x(?=\d)/g, " x ").split(/[\s,()]+/).filter(Boolean);

function found(text, choice) {
  const asked = wordsOf(text);
  const exact = ({ part, name, aliases }) => [part, name, ...aliases].some((own) => wordsOf(own).join() === asked.join());
  const isSize = (word) => asked.length > 1 && /^\d\d?$/.test(word);
  const rank = (known) => {
    const own = wordsOf([known.part, ...known.aliases, known.name].join(" "));
    if (!asked.every((word) => own.some((each) => (isSize(word) ? each === word : each.startsWith(word))))) return 0;
    const inOrder = ` ${own.join(" ")} `.includes(` ${asked.join(" ")} `);
    return 100 * exact(known) + 10 * inOrder + asked.filter((word) => own.includes(word)).length + 1 / known.name.length;
  };
  const ranked = parts.map((known) => [rank(known), known]).filter(([score]) => score).sort(([a], [b]) => b - a);
  const choices = ranked.slice(0, SHOWN_MATCHES).map(([, known]) => choice(known, known.part));
  return parts.some(exact) ? choices : [...choices, choice({ part: text, name: text }, "Add as a new label")];
}

byId("more").onclick = telling(open);
