// Have a recording scored.

import { askForKey } from "./key.js";
import { Problem, refused } from "./problem.js";

const MOST_WAITS = 3;
const LONGEST_WAIT = 30; // seconds
let apiKey = null;

/** Gives the result. While the server is busy, it waits as told, and calls `onWait(seconds)`. */
export async function score(audio, text, strictness, signal, onWait) {
  await audio.slice(0, 1).arrayBuffer().catch(() => {
    throw new Problem("That file could not be opened", "It may be a folder, or have moved. Pick it again.", true);
  });
  const body = new FormData();
  body.set("text", text);
  body.set("strictness", strictness);
  body.set("audio", audio, "recording");
  for (let waits = 0; ; ) {
    const headers = apiKey ? { Authorization: `Bearer ${apiKey}` } : {};
    const response = await fetch("v1/score", { method: "POST", body, headers, signal }).catch(() => {
      throw new Problem("The server could not be reached", "Check your connection, then send the recording again.");
    });
    const reply = await response.json().catch(() => null); // a proxy's error page is not JSON
    if (response.ok && reply) return reply;
    const seconds = Number(response.headers.get("Retry-After") ?? NaN);
    if (response.status === 401) {
      apiKey = await askForKey(Boolean(apiKey));
      if (apiKey === null) throw new Problem("This server needs a key", "Send the recording again when you have one.");
    } else if (seconds <= LONGEST_WAIT && waits++ < MOST_WAITS) {
      onWait(seconds);
      // Spread out, so that a class that was turned away together does not come back together.
      await sleep(seconds + Math.random() / 2, signal);
    } else {
      throw refused(response.status, reply);
    }
  }
}

const sleep = (seconds, signal) =>
  new Promise((resolve, reject) => {
    setTimeout(resolve, 1000 * seconds);
    signal.addEventListener("abort", () => reject(signal.reason));
  });
