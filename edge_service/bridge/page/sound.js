// Two beeps for a warning, three for an alarm. Browsers stay mute until the page is touched.
import { $ } from "./dom.js";

const audio = new AudioContext();
let beeps = 0;
let quietUntil = 0;

function showBlocked() {
  $("#sound").hidden = audio.state === "running";
}
audio.onstatechange = showBlocked;
setTimeout(showBlocked, 500);
for (const type of ["click", "keydown"]) addEventListener(type, () => audio.resume());

// Called with each message from the daemon: a hidden tab's timers can be a minute late.
export function sound(count) {
  if (count > beeps) quietUntil = 0;
  beeps = count;
  if (!beeps || audio.state !== "running" || audio.currentTime < quietUntil) return;
  quietUntil = audio.currentTime + 2.5;
  for (let n = 0; n < beeps; n++) {
    const tone = new OscillatorNode(audio, { frequency: beeps > 2 ? 1400 : 950 });
    tone.connect(audio.destination);
    tone.start(audio.currentTime + 0.35 * n);
    tone.stop(audio.currentTime + 0.35 * n + 0.2);
  }
}
