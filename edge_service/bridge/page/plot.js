// Own ship's figures, and a north-up plot of the satellite sightings around it.
import { $, degrees, renderIfChanged, setText } from "./dom.js";

const RANGES_NM = [6, 12, 24, 48, 96, 192];

function chartAngle(value, digits, sides) {
  const tenths = Math.round(Math.abs(value) * 600);
  const minutes = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return `${String(Math.floor(tenths / 600)).padStart(digits, "0")}°${minutes}′${sides[+(value < 0)]}`;
}

function shape(className, d, transform) {
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  for (const [name, value] of Object.entries({ class: className, d, transform })) path.setAttribute(name, value);
  return path;
}

export function showShip({ position, heading_deg: heading, speed_kn: speed } = {}, sightings = []) {
  const place = position && `${chartAngle(position.latitude, 2, "NS")} ${chartAngle(position.longitude, 3, "EW")}`;
  setText($("#position"), place || "no fix");
  setText($("#heading"), heading == null ? "–" : degrees(heading));
  setText($("#speed"), speed == null ? "–" : `${speed.toFixed(1)} kn`);

  const farthest = sightings.at(-1)?.range_nm ?? 12;
  const range = RANGES_NM.find((nm) => nm >= farthest) ?? Math.ceil(farthest);
  renderIfChanged($("#plotted"), [position, heading, sightings], () => !position ? [] : [
    heading == null ? shape("ship", "M-4 -4h8v8h-8z", "") : shape("ship", "M0 -12L6 8H-6z", `rotate(${heading})`),
    ...sightings.map(({ sighting, range_nm: nm, true_bearing_deg: bearing }) =>
      shape(sighting.decision, "M0 -6L6 5H-6z", `rotate(${bearing}) translate(0 ${-100 * nm / range}) rotate(${-bearing})`)),
  ]);
  const [nearest] = sightings;
  const note = nearest
    ? `Nearest: ${nearest.range_nm.toFixed(1)} NM at ${degrees(nearest.true_bearing_deg)}, seen ${Math.round(nearest.age_h)} h ago. Hollow marks are uncertain.`
    : "None known nearby. Satellites do not see everything.";
  setText($("#plot-note"), position ? `Outer ring ${range} NM. ${note}` : "Own position is not known, so sightings cannot be placed.");
}
