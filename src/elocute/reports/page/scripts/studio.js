// What the top of the practice page shows: the text, the state of the recording, and notices.

import { button, byId, html, replace, setIcon } from "./dom.js";

// For each state: the main button's icon and label, and what a screen reader is told.
const STATES = {
  ready: ["microphone", "Record", ""],
  opening: ["wait", "Starting", "Waiting for the microphone."],
  recording: ["stop", "Stop", "Recording."],
  scoring: ["wait", "Scoring", "Scoring your recording."],
};
const LONG_TEXT = 120; // characters; from here on it is set smaller
const BRIEF = 40; // characters that stand for a text
const METER_BARS = 64;
const METER_STEP = 60; // milliseconds

export const studioState = () => byId("studio").dataset.state;

export function setState(state) {
  const [symbol, label, progress] = STATES[state];
  byId("studio").dataset.state = state;
  setIcon(byId("record"), symbol);
  byId("record").querySelector("span").textContent = label;
  // Not `disabled`, which would drop the keyboard's focus.
  byId("record").setAttribute("aria-disabled", symbol === "wait");
  byId("progress").textContent = progress;
  byId("text").readOnly = state !== "ready";
  for (const id of ["topics", "own", "back", "unscored", "result"]) byId(id).inert = state !== "ready";
}

export const currentText = () => byId("text").value.trim();

export function setText(text) {
  byId("text").value = text;
  fitText();
}

export function revealText() {
  if (byId("text").getBoundingClientRect().top < 0) byId("studio").scrollIntoView();
}

/** An unseen copy of the text gives the box its height. */
export function fitText() {
  const { value } = byId("text");
  byId("script").dataset.copy = value;
  byId("script").classList.toggle("long", value.length > LONG_TEXT);
}

export const clearNotice = () => replace(byId("notice"));

export function showNotice(title, help) {
  const words = html("p", {}, html("strong", {}, title), html("span", {}, help));
  replace(byId("notice"), html("div", { class: "notice" }, words));
  byId("notice").scrollIntoView({ block: "nearest" });
}

const brief = (text) => (text.length > BRIEF ? `${text.slice(0, BRIEF).trimEnd()}…` : text);

export function showOwnTexts(texts, pick) {
  const chip = (text) => button({ class: "chip", onclick: () => pick(text) }, brief(text));
  replace(byId("own"), texts.length && html("span", { class: "eyebrow" }, "Your texts"), texts.map(chip));
}

export function showUnscored(takes, send, discard) {
  const row = (take) => {
    const title = html("strong", {}, `${take.audio.name ?? "Your recording"} is not scored yet`);
    return html(
      "li",
      { class: "notice" },
      html("p", {}, title, html("span", {}, take.text && `“${brief(take.text)}”`)),
      button({ onclick: () => send(take) }, "Send again"),
      !take.audio.name && button({ onclick: () => download(take.audio) }, "Save"),
      button({ class: "link", onclick: () => discard(take) }, "Discard"),
    );
  };
  replace(byId("unscored"), takes.map(row));
}

function download(audio) {
  const href = URL.createObjectURL(audio);
  html("a", { href, download: `recording.${audio.type.match(/\/(\w+)/)?.[1] ?? "webm"}` }).click();
}

/** Shows the level and the time until the recording is done. */
export function showLevel(recording) {
  const bar = (level) => html("i", { "--level": Math.min(Math.sqrt(level), 1) });
  const began = performance.now();
  const tick = () => {
    const seconds = Math.floor((performance.now() - began) / 1000);
    byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId("meter").append(bar(recording.level()));
    byId("meter").firstChild.remove();
  };
  replace(byId("meter"), Array(METER_BARS).fill(0).map(bar));
  tick();
  const timer = setInterval(tick, METER_STEP);
  recording.done.then(() => clearInterval(timer));
}
