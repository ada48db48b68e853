// Builds and updates elements. Text only ever becomes text nodes, so a label cannot be markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

// Unchanged text is left alone, or a screen reader would say it again.
export function write(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

// Makes `list` show `items`. An element lives as long as its key, so focus and taps survive updates.
export function reconcile(list, items, keyOf, create, update = () => {}) {
  const keys = new Set(items.map(keyOf));
  for (const child of [...list.children]) if (!keys.has(child.dataset.key)) child.remove();
  const kept = new Map([...list.children].map((child) => [child.dataset.key, child]));
  items.forEach((item, index) => {
    const element = kept.get(keyOf(item)) ?? create(item);
    element.dataset.key = keyOf(item);
    update(element, item);
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  });
}

export const crop = (id) => make("img", { className: "crop", src: `/crops/${id}.png`, alt: "", loading: "lazy" });

export function render(part, colour = "") {
  return make("img", { className: "render", src: `/thumbnail?${new URLSearchParams({ part, colour })}`, alt: "" });
}
