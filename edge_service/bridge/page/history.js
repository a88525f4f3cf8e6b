// Recent events, their pictures, and the officer's verdict on them.
import { command, request } from "./api.js";
import { $, element, markRegions, showPicture } from "./dom.js";

const dialog = $("#evidence");
let pictures = new Map();

const pictureKey = (event) => `${event.epoch}/${event.evidence_sequence}`;
const fetchPicture = (event) => request(`evidence?sequence=${event.evidence_sequence}`).then((r) => r.blob());
const when = (event) => event.event_time.slice(5, 19).replace("T", " ");

export function showHistory(events) {
  const earlier = pictures;
  pictures = new Map();
  $("#history").replaceChildren(...events.reverse().map((event) => {
    const { alert } = event;
    const text = [alert.message, alert.camera, event.actor].filter(Boolean).join(" · ");
    let picture = element("span");
    if (event.evidence_sequence) {
      const key = pictureKey(event);
      if (!pictures.has(key)) pictures.set(key, earlier.get(key) ?? fetchPicture(event));
      const image = element("img", { alt: "Picture", onload: () => URL.revokeObjectURL(image.src) });
      pictures.get(key).then((blob) => (image.src = URL.createObjectURL(blob)), () => pictures.delete(key));
      picture = element("button", { onclick: () => openEvidence(event) }, image);
    }
    const cells = [element("time", {}, when(event)), element("span", {}, event.change), element("span", {}, text)];
    return element("li", {}, picture, ...cells);
  }));
}

export async function openEvidence(event) {
  const say = (text) => ($("pre", dialog).textContent = text);
  $("h2", dialog).textContent = `${when(event)} UTC · ${event.alert.message}`;
  markRegions($(".marks", dialog), event.alert.region.length ? [event.alert.region] : []);
  $("img", dialog).removeAttribute("src");
  say("");
  for (const button of dialog.querySelectorAll("button")) {
    const verdict = button.value !== "close";
    button.hidden = verdict && !event.alert.labels.length;
    button.onclick = () => verdict
      ? command({ command: button.value, sequence: event.sequence })
        .then((draft) => say(`Kept as ${button.value}.\n${draft}`), (error) => say(error.message))
      : dialog.close();
  }
  dialog.showModal();
  await fetchPicture(event).then((blob) => showPicture($("img", dialog), blob), (error) => say(error.message));
}
