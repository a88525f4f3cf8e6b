// Live pictures. They are fetched only while the page can be seen.
import { command, request, sleep } from "./api.js";
import { $, element, markRegions, renderIfChanged, setText, showPicture, toast, words } from "./dom.js";

const FRESH_MS = 3000;

export function showCameras({ status, scales }) {
  renderIfChanged($("#cameras"), status.cameras.map((camera) => camera.name), (names) => names.map(newCamera));
  status.cameras.forEach((camera, index) => {
    const figure = $("#cameras").children[index];
    figure.frozen = camera.fault === "frozen" || camera.fault === "lagging";
    const state = camera.fault ? `FAULT: ${words(camera.fault)}` : camera.watching ? "Watching" : "Connecting";
    const notes = [camera.playback && "PLAYBACK", camera.reduced_visibility];
    setText($(".health", figure), [state, ...notes].filter(Boolean).join(" · "));
    $(".health", figure).classList.toggle("poor", !camera.watching || notes.some(Boolean));
    renderIfChanged($(".scale", figure), scales[camera.name], (marks) => marks.map(scaleMark));
  });
}

function scaleMark([x, bearing]) {
  const side = bearing < 0 ? " P" : bearing % 180 ? " S" : "";
  const mark = element("span", {}, `${Math.abs(bearing)}°${side}`);
  mark.style.left = `${100 * x}%`;
  return mark;
}

function newCamera(name) {
  const figure = $("#camera").content.firstElementChild.cloneNode(true);
  $("b", figure).textContent = name;
  for (const button of figure.querySelectorAll("button")) {
    button.onclick = () => command({ command: "missed", camera: name, label: button.value })
      .then(() => toast("The frame is kept as missed ice."), (error) => toast(error.message));
  }
  setTimeout(() => keepLive(figure, name));
  return figure;
}

async function keepLive(figure, name) {
  let staleTimer;
  while (figure.isConnected) {
    const asked = performance.now();
    try {
      if (document.hidden) throw new Error("nobody is looking");
      const response = await request(`picture?camera=${encodeURIComponent(name)}`);
      await showPicture($("img", figure), await response.blob());
      markRegions($(".marks", figure), JSON.parse(response.headers.get("X-Regions")));
      const freshFor = asked + FRESH_MS - performance.now();
      figure.classList.toggle("live", freshFor > 0 && !figure.frozen);
      clearTimeout(staleTimer);
      staleTimer = setTimeout(() => figure.classList.remove("live"), freshFor);
      await sleep(asked + 200 - performance.now());
    } catch {
      figure.classList.remove("live");
      await sleep(500);
    }
  }
}
