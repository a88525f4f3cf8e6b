// Everything from the daemon reaches the page through textContent, so it stays text.

export const $ = (selector, within = document) => within.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text; // or screen readers say it again
}

// Rebuilds only on a change, so that keyboard focus and a finger's press survive each second.
export function renderIfChanged(node, data, build) {
  const key = JSON.stringify(data);
  if (node.renderedFrom !== key) node.replaceChildren(...build(data));
  node.renderedFrom = key;
}

export function markRegions(node, regions) {
  renderIfChanged(node, regions, () => regions.map(([left, top, right, bottom]) => {
    const box = element("div");
    box.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    return box;
  }));
}

export async function showPicture(image, blob) {
  const old = image.src;
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(old));
  image.parentElement.style.setProperty("--aspect", image.naturalWidth / image.naturalHeight);
}

export const degrees = (value) => `${String(Math.round(value) % 360).padStart(3, "0")}°T`;
export const words = (name) => name.replaceAll("_", " ");

let toastTimer;
export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 5000);
}
