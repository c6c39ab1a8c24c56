// The practice page: from a text and a recording to a result, again and again.

import { data } from "./data.js";
import { button, byId, html, icon } from "./dom.js";
import { whole } from "./grades.js";
import { startRecording } from "./microphone.js";
import { modelButton, stopPlaying } from "./player.js";
import { Problem } from "./problem.js";
import { TOPICS, nextSentence, noteText, ownTexts, textAtLoad, textsAreSafe } from "./sentences.js";
import { score } from "./service.js";
import { decode } from "./sound.js";
import {
  clearNotice, currentText, fitText, revealText, setState, setText, showLevel, showNotice, showOwnTexts,
  showUnscored, studioState,
} from "./studio.js";
import { remember, triesOf, unscored } from "./tries.js";
import { showAttempt } from "./view.js";

const LONGEST_RECORDING = 595; // seconds; just within the server's default limit
const FALSE_START = 10; // seconds; a longer recording is kept even if it is cancelled
const SHOWN_TRIES = 6;
let job = null; // aborts what is under way
let sending = null; // the take that is being scored
let shownText = "";
let finishRecording = null;
let sentence = null; // to go back to from practising one of its words

const NO_TEXT = ["There is nothing to read yet", "Type a sentence, or pick one."];
const BUSY = {
  opening: ["The microphone is starting", "Allow it if your browser asks, or press Cancel."],
  recording: ["You are still recording", "Press Stop first."],
  scoring: ["A recording is still being scored", "Wait for it, or press Cancel."],
};

/** Says why not, if a recording cannot be started or sent now. */
function mayBegin() {
  if (studioState() !== "ready") showNotice(...BUSY[studioState()]);
  else if (currentText()) return true;
  else {
    showNotice(...NO_TEXT);
    byId("text").focus();
  }
  return false;
}

/** Runs `work(signal)`, which Cancel aborts, and says why if it fails. */
async function begin(work) {
  if (!mayBegin()) return;
  stopPlaying();
  clearNotice();
  const { signal } = (job = new AbortController());
  byId("record").focus({ preventScroll: true });
  revealText();
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    settle();
    if (error instanceof Problem) return showNotice(error.message, error.help);
    console.error(error);
    showNotice("Something went wrong on this page", "Try again. If it happens again, use another browser.");
  }
}

async function scoreTake(take, signal) {
  signal.throwIfAborted();
  const { audio, text } = take;
  setState("scoring");
  sending = take;
  listUnscored();
  const onWait = (seconds) => showNotice("The server is busy", `Sending again in ${seconds} s.`);
  const result = await score(audio, text, byId("strictness").value, signal, onWait).catch((error) => {
    if (error.hopeless && audio instanceof File) unscored.delete(take); // it is still where it came from
    throw error;
  });
  const attempt = { text, audio, result, samples: await decode(audio) };
  signal.throwIfAborted();
  if (result.status === "scored") remember(attempt);
  settle();
  show(attempt);
  discard(take);
  byId("result").querySelector("h2").focus({ preventScroll: true });
  byId("result").scrollIntoView({ behavior: matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth" });
}

function keep(audio, text = currentText()) {
  const take = { audio, text };
  unscored.add(take);
  listUnscored();
  return take;
}

function discard(take) {
  unscored.delete(take);
  listUnscored();
  byId("record").focus({ preventScroll: true });
}

const listUnscored = () => showUnscored([...unscored].filter((take) => take !== sending), send, discard);

function send(take) {
  take.text ||= currentText();
  if (take.text !== currentText()) pick(take.text);
  begin((signal) => scoreTake(take, signal));
}

/** The first is sent if the page is free. The others wait in the list. */
function receive(files) {
  const [first] = [...files].map((file) => keep(file));
  if (first) send(first);
}

async function recordAndScore(signal) {
  const text = currentText();
  setState("opening");
  const recording = await startRecording(signal);
  const began = performance.now();
  let stopped = false;
  setState("recording");
  clearNotice();
  showLevel(recording);
  finishRecording = () => {
    stopped = true;
    setState("scoring");
    clearNotice();
    recording.stop();
  };
  const limit = setTimeout(finishRecording, 1000 * LONGEST_RECORDING);
  const audio = await recording.done;
  clearTimeout(limit);
  const seconds = (performance.now() - began) / 1000;
  if (signal.aborted && !stopped && seconds < FALSE_START) return;
  await scoreTake(keep(audio, text), signal);
  if (!stopped || seconds >= LONGEST_RECORDING) {
    showNotice("The recording stopped by itself", "The time ran out, or the microphone went. Record the rest now.");
  }
}

const toggleRecording = () => (studioState() === "recording" ? finishRecording() : begin(recordAndScore));

function settle() {
  sending = null;
  setState("ready");
  clearNotice();
  listUnscored();
}

function cancel() {
  job.abort();
  settle();
  byId("record").focus();
}

function show(attempt) {
  byId("welcome").hidden = Boolean(attempt);
  byId("result").hidden = !attempt;
  if (!attempt) return;
  const all = triesOf(attempt.text);
  const again = () => {
    setText(attempt.text);
    textChanged();
    toggleRecording();
  };
  const from = attempt.text === currentText() ? sentence : null;
  const onward = () => moveTo(from ?? nextSentence(attempt.text));
  const footer = [
    button({ class: "button primary", onclick: again }, icon("microphone"), "Try again"),
    attempt.result.status === "wrong_text"
      ? button({ onclick: () => send(keep(attempt.audio)) }, "Score it against the text above")
      : button({ onclick: onward }, from ? "Back to the sentence" : "Next sentence"),
    all.length > 1 && triesList(all, attempt),
  ];
  const practise = (word) => moveTo(word.text, attempt.text);
  const alike = all.filter(({ result }) => result.strictness === attempt.result.strictness);
  showAttempt(attempt, { earlier: alike[alike.indexOf(attempt) - 1], practise, footer });
}

function triesList(all, shown) {
  const chip = (attempt) => {
    const onclick = () => {
      show(attempt);
      byId("result").querySelector("[aria-current=true]").focus();
    };
    const total = html("strong", {}, whole(attempt.result.scores.total));
    return button({ class: "chip", "aria-current": attempt === shown, onclick }, `Try ${attempt.number} `, total);
  };
  const chips = all.slice(-SHOWN_TRIES).map(chip);
  return html("div", { class: "row onward", role: "group", "aria-label": "Your tries" }, chips);
}

/** Puts a text on the page, with its latest try. `from` is the sentence that a word was taken from. */
function pick(text, from = null) {
  sentence = from;
  byId("back").hidden = !from;
  stopPlaying();
  clearNotice();
  setText(text);
  textChanged();
  show(triesOf(text).at(-1));
}

function moveTo(text, from) {
  pick(text, from);
  byId("record").focus({ preventScroll: true });
  revealText();
}

function textEdited() {
  fitText();
  for (const take of unscored) if (take.text === shownText) take.text = currentText();
  listUnscored();
  textChanged(shownText);
}

function textChanged(editedFrom) {
  shownText = currentText();
  noteText(shownText, editedFrom);
  showOwnTexts(ownTexts().filter((text) => text !== shownText), moveTo);
  for (const chip of byId("topics").querySelectorAll("button")) {
    chip.setAttribute("aria-current", TOPICS[chip.textContent].includes(currentText()));
  }
}

for (const [topic, texts] of Object.entries(TOPICS)) {
  const onclick = () => pick(nextSentence(currentText(), texts));
  byId("topics").append(button({ class: "chip", title: "Press again for another", onclick }, topic));
}
byId("listen").append(modelButton("Listen", currentText));
byId("listen").addEventListener("click", () => currentText() || showNotice(...NO_TEXT));
byId("text").addEventListener("input", textEdited);
byId("text").addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (target.readOnly && key.length === 1 && !ctrlKey && !metaKey) showNotice(...BUSY[studioState()]);
});
byId("strictness").value = data.strictness;
byId("back").addEventListener("click", () => moveTo(sentence));
byId("record").addEventListener("click", toggleRecording);
byId("cancel").addEventListener("click", cancel);
byId("upload").addEventListener("click", () => byId("file").click());
byId("file").accept = ["audio/*", "video/*", ...data.suffixes].join();
byId("file").addEventListener("change", ({ target }) => {
  receive(target.files);
  target.value = ""; // so that choosing the same file again counts
});
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  receive(event.dataTransfer.files);
});
addEventListener("keydown", (event) => {
  if (byId("key-dialog").open || event.repeat) return;
  if (event.key === "Escape" && studioState() !== "ready") cancel();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    toggleRecording();
  }
});
addEventListener("beforeunload", (event) => {
  if (unscored.size || studioState() !== "ready" || !textsAreSafe()) event.preventDefault();
});
pick(textAtLoad);
