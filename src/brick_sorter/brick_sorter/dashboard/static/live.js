// The camera's picture, with each track's box, mask and name drawn at the screen's own resolution.

import { byId } from "./dom.js";
import { get } from "./requests.js";

const NAMED = "#3ddc84";
const DOUBTED = "#ffc933";
const LOOKING = "#ffffff";
const canvas = byId("picture");

export async function showLive() {
  if (!canvas.clientWidth) return;
  const view = await get("/api/view", 2000).catch(() => null);
  byId("no-picture").hidden = Boolean(view);
  if (!view) return;
  const picture = Object.assign(new Image(), { src: view.picture });
  await picture.decode();
  const [width, height] = view.size;
  canvas.width = Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2));
  canvas.height = Math.round((canvas.width * height) / width);
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / width, canvas.width / width);
  pen.drawImage(picture, 0, 0, width, height);
  for (const track of view.tracks) drawTrack(pen, track, width, width / canvas.clientWidth);
}

// `dot` is one CSS pixel, in the frame's pixels.
function drawTrack(pen, { box: [x, y, width, height], parts }, frameWidth, dot) {
  const colour = !parts.length ? LOOKING : parts.some((part) => part.unknown) ? DOUBTED : NAMED;
  pen.strokeStyle = colour;
  pen.lineWidth = 1.5 * dot;
  for (const { outlines } of parts) {
    const mask = new Path2D(outlines.map((points) => `M${points.join(" ")}Z`).join(""));
    pen.fillStyle = `${colour}30`;
    pen.fill(mask, "evenodd");
    pen.stroke(mask);
  }
  pen.beginPath();
  pen.roundRect(x - 5 * dot, y - 5 * dot, width + 10 * dot, height + 10 * dot, 6 * dot);
  pen.stroke();
  if (!parts.length) return;
  const text = parts.map((part) => (part.unknown ? "Not sure" : part.name)).join(" + ");
  pen.font = `600 ${13 * dot}px ${getComputedStyle(canvas).fontFamily}`;
  const across = pen.measureText(text).width + 14 * dot;
  const left = Math.max(0, Math.min(x - 5 * dot, frameWidth - across));
  const top = y > 32 * dot ? y - 31 * dot : y + height + 9 * dot;
  pen.beginPath();
  pen.roundRect(left, top, across, 22 * dot, 6 * dot);
  pen.fillStyle = colour;
  pen.fill();
  pen.fillStyle = "#14202e";
  pen.fillText(text, left + 7 * dot, top + 15.5 * dot);
}
