// The recordings of this visit, scored or not yet. They live in memory only.

const MOST_TRIES = 20;
const MOST_SECONDS = 1800; // of recordings, at 64 kB each
const tries = [];

/** Each is `{ audio, text }`, and stays until it has a result or the learner discards it. */
export const unscored = new Set();

export const triesOf = (text) => tries.filter((attempt) => attempt.text === text);

export function remember(attempt) {
  attempt.number = (triesOf(attempt.text).at(-1)?.number ?? 0) + 1;
  tries.push(attempt);
  const seconds = () => tries.reduce((sum, { result }) => sum + result.duration, 0);
  while (tries.length > MOST_TRIES || (tries.length > 2 && seconds() > MOST_SECONDS)) tries.shift();
}
