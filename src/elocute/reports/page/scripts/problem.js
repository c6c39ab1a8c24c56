// A failure that the learner can do something about.

export class Problem extends Error {
  /** `hopeless` if sending the same recording again cannot help. */
  constructor(title, help, hopeless = false) {
    super(title);
    this.help = help;
    this.hopeless = hopeless;
  }
}

const ASK = "Send the recording again in a minute. If that does not help, tell whoever runs the server.";
const CROWDED = ["The server is busy", ASK];
const BY_STATUS = {
  403: ["This page may not use the server from here", "Ask whoever runs the server which address to open."],
  408: ["The recording took too long to send", "Find a better connection, then send it again."],
  413: ["The recording is too big for this server", "Record it in shorter parts, or upload a smaller file."],
  429: CROWDED,
  503: CROWDED,
};

/** A refusal in a learner's words. The server's own are for programmers, but for those on a text or a limit. */
export function refused(status, reply) {
  const { field, detail } = reply ?? {};
  if (field === "text") {
    const remedy = status === 413 ? "Read it in shorter parts." : "Change the text, then send the recording again.";
    return new Problem("This text cannot be scored", `${detail}. ${remedy}`);
  }
  if (field === "audio") {
    const [title, help] = BY_STATUS[413];
    if (status === 413) return new Problem(title, `${detail}. ${help}`, true);
    return new Problem("That recording is empty, damaged or not audio", "Record it again, or pick another file.", true);
  }
  return new Problem(...(BY_STATUS[status] ?? ["The server could not score the recording", ASK]));
}
