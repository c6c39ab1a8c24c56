// A recording as samples, and a stretch of them as a file to play.

import { data } from "./data.js";

const PEAK = 0.9;
const FADE = 0.005; // seconds; a cut with no fade clicks

/** Mono samples at an even level, or null for a format that the scorer reads and this browser does not. */
export async function decode(blob) {
  let decoded;
  try {
    decoded = await new OfflineAudioContext(1, 1, data.rate).decodeAudioData(await blob.arrayBuffer());
  } catch {
    return null;
  }
  const samples = decoded.getChannelData(0);
  for (let channel = 1; channel < decoded.numberOfChannels; channel++) {
    const other = decoded.getChannelData(channel);
    let agreement = 0;
    for (let i = 0; i < samples.length; i++) agreement += samples[i] * other[i];
    const sign = agreement < 0 ? -1 : 1; // channels in opposite phase would cancel
    for (let i = 0; i < samples.length; i++) samples[i] += sign * other[i];
  }
  const scale = PEAK / (loudest(samples) || 1);
  for (let i = 0; i < samples.length; i++) samples[i] *= scale;
  return samples;
}

export const between = (samples, start, end) =>
  samples.subarray(Math.max(Math.round(start * data.rate), 0), Math.max(Math.round(end * data.rate), 0));

export function loudest(samples) {
  let peak = 0;
  for (let i = 0; i < samples.length; i++) peak = Math.max(peak, Math.abs(samples[i]));
  return peak;
}

export function wav(samples) {
  const pcm = new Int16Array(samples.length);
  const fade = FADE * data.rate;
  for (let i = 0; i < pcm.length; i++) pcm[i] = 32767 * samples[i] * Math.min(1, i / fade, (pcm.length - i) / fade);
  const [long, short] = [(...values) => Uint32Array.of(...values), (...values) => Uint16Array.of(...values)];
  const format = [long(16), short(1, 1), long(data.rate, 2 * data.rate), short(2, 16)];
  const parts = ["RIFF", long(36 + pcm.byteLength), "WAVEfmt ", ...format, "data", long(pcm.byteLength), pcm];
  return new Blob(parts, { type: "audio/wav" });
}
