-- A study may lack these tables: they are added when it is next written to, and releases without them pass them over.
CREATE TABLE IF NOT EXISTS details (
    speech TEXT PRIMARY KEY REFERENCES speeches ON DELETE CASCADE,
    duration REAL,  -- of the audio, in seconds
    seconds REAL,   -- that synthesis took
    conditions TEXT NOT NULL  -- a JSON object: an imported table's further columns
);

CREATE TABLE IF NOT EXISTS timings (
    speech TEXT NOT NULL,
    noise REAL NOT NULL,
    recognizer TEXT NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (speech, noise, recognizer),
    FOREIGN KEY (speech, noise, recognizer) REFERENCES cells ON DELETE CASCADE
);
