// The standing alerts, their buttons, and the state of the link.
import { command, follow } from "./api.js";
import { showCameras } from "./cameras.js";
import { $, degrees, element, renderIfChanged, setText, toast, words } from "./dom.js";
import { openEvidence, showHistory } from "./history.js";
import { showShip } from "./plot.js";
import { sound } from "./sound.js";

const STATES = { active: "not acknowledged", silenced: "silenced", acknowledged: "acknowledged", rectified: "ended, not acknowledged" };
let awaiting = [];
let wasConnected = false;
let lossSilencedUntil = 0;

const isSounding = (alert) => alert.state === "active" && alert.priority !== "caution";
const answer = (name, id) => command({ command: name, alert_id: id }).catch((error) => toast(error.message));

function alertRow(event) {
  const { alert } = event;
  const facts = [
    alert.priority.toUpperCase(),
    alert.priority !== "caution" && STATES[alert.state],
    alert.bearing_deg != null && alert.true_bearing_deg != null && degrees(alert.true_bearing_deg),
    alert.camera,
    alert.playback && "PLAYBACK",
  ];
  const className = `${alert.priority} ${alert.state} ${isSounding(alert) ? "sounding" : ""}`;
  const row = element("li", { className }, element("b", {}, alert.message), element("p", {}, facts.filter(Boolean).join(" · ")));
  if (event.evidence_sequence) row.append(element("button", { onclick: () => openEvidence(event) }, "Picture"));
  return row;
}

function summary({ cameras, standing }) {
  if (!cameras.some((camera) => camera.watching)) return "NOT WATCHING";
  if (standing.some(({ alert }) => alert.labels.length && alert.state !== "rectified")) return "";
  return cameras.every((camera) => camera.watching) ? "No ice detected" : "No ice detected by the working cameras";
}

function limits({ cameras, not_assessed: notAssessed }) {
  const unswept = cameras.filter((camera) => camera.watching && !camera.sweeping).map((camera) => camera.name);
  return [
    "An aid to the lookout. It can miss growlers, and cannot see in darkness, in dense fog or outside the picture.",
    unswept.length && `No search for distant icebergs on ${unswept.join(", ")}.`,
    notAssessed.length && `It cannot name: ${notAssessed.map(words).join(", ")}.`,
  ].filter(Boolean).join(" ");
}

function showState(state) {
  const { status } = state;
  const alerts = status.standing.map((event) => event.alert);
  const sounding = alerts.filter(isSounding);
  wasConnected = true;
  awaiting = alerts.filter((alert) => alert.priority !== "caution" && alert.state !== "acknowledged");
  document.body.classList.remove("lost");
  $("#sign-in").hidden = true;
  document.title = sounding[0]?.message ?? "bergwatch";
  sound(sounding.some((alert) => alert.priority === "alarm") ? 3 : sounding.length && 2);
  renderIfChanged($("#alerts"), status.standing, (events) => events.map(alertRow));
  setText($("#summary"), summary(status));
  $("#summary").classList.toggle("poor", !status.cameras.length || status.cameras.some((c) => !c.watching || c.playback || c.reduced_visibility));
  setText($("#limits"), limits(status));
  showCameras(state);
  showShip(status.own_ship, state.sightings);
  if (state.history) showHistory(state.history);
  for (const button of document.querySelectorAll(".changes")) button.disabled = !state.may_change;
  $("#acknowledge").disabled ||= !awaiting.length;
  $("#silence").disabled ||= !sounding.length;
}

function showLost(error) {
  document.body.classList.add("lost");
  document.title = "NO CONNECTION";
  $("#evidence").close();
  $("#sign-in").hidden = error.status !== 401;
  $("#acknowledge").disabled = true;
  $("#silence").disabled = false;
  setText($("#summary"), "");
  for (const health of document.querySelectorAll(".health")) setText(health, "");
  showShip();
  sound(wasConnected && performance.now() > lossSilencedUntil ? 3 : 0);
}

// Only the top alert: one press must not wave through a second that nobody has read.
$("#acknowledge").onclick = () => awaiting.length && answer("acknowledge", awaiting[0].id);
$("#silence").onclick = () => {
  if (document.body.classList.contains("lost")) lossSilencedUntil = performance.now() + 30000;
  else answer("silence");
};
$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  localStorage.setItem("token", event.target.token.value.trim());
  event.target.reset();
};

function setNight(night) {
  document.documentElement.classList.toggle("night", night);
  $("#palette").firstChild.textContent = night ? "Day " : "Night ";
  localStorage.setItem("palette", night ? "night" : "day");
}
$("#palette").onclick = () => setNight(localStorage.getItem("palette") !== "night");
setNight(localStorage.getItem("palette") === "night");

addEventListener("keydown", (event) => {
  const button = { a: "#acknowledge", s: "#silence", n: "#palette" }[event.key?.toLowerCase()];
  const typing = event.target.tagName === "INPUT" || event.ctrlKey || event.metaKey || event.altKey;
  if (button && !typing && !event.repeat) $(button).click();
});

follow(showState, showLost);
