// One attempt, `{ result, samples }`, as the practice page and a saved page both show it.

import { data } from "./data.js";
import { byId, html, icon, replace } from "./dom.js";
import { GRADES, wordGrade } from "./grades.js";
import { modelButton, playButton, recorded, slowSwitch, stopPlaying } from "./player.js";
import { summary, troubleSounds } from "./summary.js";
import { tracer } from "./trace.js";
import { wordsView } from "./words.js";

const NOT_SCORED = {
  no_speech: ["No speech was heard", "Check that the right microphone is on, and speak a little closer to it."],
  wrong_text: ["That sounded like a different text", "Read the words as written, or change the text to match."],
};

/** The practice page adds `earlier`, the try to compare with, `practise(word)`, and elements for the `footer`. */
export function showAttempt(attempt, { earlier, practise, footer } = {}) {
  stopPlaying();
  const parts = attempt.result.status === "scored" ? scored(attempt, earlier, practise) : notScored(attempt);
  replace(byId("result"), parts, footer && html("div", { class: "row footer" }, footer));
  byId("result").hidden = false;
}

function scored(attempt, earlier, practise) {
  const { result } = attempt;
  const words = wordsView(attempt, earlier, practise);
  return [
    summary(result, earlier?.result),
    microphoneFault(result),
    troubleSounds(result, words.openNext),
    html(
      "div",
      { class: "row toolbar", role: "group", "aria-label": "Hear the whole text" },
      playAll(attempt, words.follow),
      modelButton("Model", () => result.text),
      slowSwitch(),
      legend(result),
    ),
    words.element,
    html(
      "p",
      { class: "aside guide" },
      "Press a word to see its sounds.",
      html("span", { class: "lacks-voice" }, " To hear a model, add an English voice in this device’s settings."),
    ),
  ];
}

function notScored(attempt) {
  const { result, samples } = attempt;
  const [title, help] = NOT_SCORED[result.status];
  return [
    html("div", { class: "headline" }, html("h2", { tabindex: -1 }, title), html("p", {}, help)),
    microphoneFault(result),
    html("blockquote", {}, result.text),
    samples && html("div", { class: "trace whole" }, tracer(samples, [])(0, result.duration)),
    html("div", { class: "row guide" }, playAll(attempt)),
  ];
}

function microphoneFault({ status, scores, quality }) {
  if (status === "no_speech" || scores.total >= data.goodFrom) return null;
  const fault = quality.clipped >= data.distorted.from ? data.distorted : quality.snr < data.noisy.below && data.noisy;
  const title = html("strong", {}, "Check your microphone");
  return fault && html("div", { class: "notice" }, html("p", {}, title, html("span", {}, fault.advice)));
}

function playAll({ result, samples }, follow) {
  if (!samples) return html("span", { class: "aside" }, "This browser cannot play or draw this kind of file.");
  return playButton("play", "My reading", [recorded(samples, 0, result.duration, follow)]);
}

function legend(result) {
  const used = new Set(["good", "almost", "wrong", ...result.words.map(wordGrade)]);
  return html(
    "ul",
    { class: "legend", "aria-label": "Key to the marks" },
    [...used].map((grade) => html("li", { class: grade }, icon(grade), GRADES[grade])),
    html("li", { class: "pitch" }, "Pitch"),
  );
}
