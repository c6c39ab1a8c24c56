"""Add transcripts that were made elsewhere to a study."""

import json
from pathlib import Path

from elocute.errors import InputError
from elocute.panel.assembly import assemble
from elocute.panel.normalise import normalise
from elocute.panel.store import Key, Store, StorePath, details_in, open_store
from elocute.panel.study import VoiceSetting
from elocute.panel.transcript_table import Speech, Transcripts, read_transcripts


def import_table(
    table: StorePath,
    store: StorePath,
    *,
    reference: StorePath | None = None,
    recognizer: str | None = None,
    voice: str | None = None,
    dataset: str | None = None,
    normaliser: str | None = None,
) -> Transcripts:
    """All of the table, or none of it. What the store already has is never overwritten.

    `reference` is the other side of a file that holds only transcripts. The next three stand for columns.
    """
    labels = {"recognizer": recognizer, "voice": voice, "dataset": dataset}
    read = read_transcripts(assemble(Path(table), None if reference is None else Path(reference), labels))
    with open_store(store) as opened, opened.transaction():
        opened.count_with(normaliser)
        _add_voices(read, opened)
        names = _names_in(opened, read)
        _add_answers(read, names, _add_speeches(read, names, opened), opened)
        for speech, details in read.details.items():
            opened.add_details(names[speech], details)
        for speech, result in read.pronunciations.items():
            if not opened.rows("SELECT 1 FROM pronunciations WHERE speech = ?", names[speech]):
                opened.add_pronunciation(names[speech], result, read.scorer_versions.get(speech))
    return read


def _names_in(store: Store, read: Transcripts) -> dict[str, str]:
    """Each speech's id in the store, where an earlier import may have given its own to another voice or dataset."""
    voices: dict[str, str | None] = dict(store.rows("SELECT id, voice FROM speeches"))
    datasets = {id: d.conditions.get("dataset") for id, d in details_in(store.rows("SELECT * FROM details")).items()}
    claimed: set[str] = set()

    def name_for(name: str, speech: Speech) -> str:
        plain = speech.utterance
        if speech.full_name in voices or plain in claimed:
            return speech.full_name
        if plain not in voices:
            return name
        pairs = (speech.voice, voices[plain]), (speech.dataset, datasets.get(plain))
        if all(None in pair or pair[0] == pair[1] for pair in pairs):
            claimed.add(plain)
            return plain
        return speech.full_name

    return {name: name_for(name, speech) for name, speech in read.speeches.items()}


def _add_voices(read: Transcripts, store: Store) -> None:
    stored = {name: rest for name, *rest in store.rows("SELECT * FROM voices")}
    for name, voice in read.voices.items():
        definition, attributes, processed, trained_on = stored.get(name, (None, "{}", "", False))
        known = json.loads(attributes)
        for attribute, value in voice.attributes.items():
            if known.setdefault(attribute, value) != value:
                raise _differs(f"the {attribute} of the voice {name!r}")
        controls = voice.processed or tuple(processed.split())
        store.add_voice(VoiceSetting(name, known, controls, voice.trained_on or trained_on), definition)


def _add_speeches(read: Transcripts, names: dict[str, str], store: Store) -> dict[str, str]:
    """The text of each speech, as the store has it."""
    stored = store.rows("SELECT speeches.id, text, voice FROM speeches JOIN sentences ON sentence = sentences.id")
    speeches = {names[name]: speech for name, speech in read.speeches.items()}
    adds_clips = not speeches.keys() <= {name for name, _, _ in stored}
    if adds_clips and any((voice is None) == bool(read.voices) for _, _, voice in stored):
        raise InputError("a study has voices for all its clips or for none: use a new store for this table")
    texts = {}
    for name, text, voice in stored:
        if speech := speeches.get(name):
            if normalise(speech.reference) != normalise(text) or speech.voice not in (None, voice):
                raise _differs(f"the reference or the voice of the utterance {name!r}")
            texts[name] = text
    new = {name: speech for name, speech in read.speeches.items() if names[name] not in texts}
    ids = store.add_sentences(speech.reference for speech in new.values())
    for name, speech in new.items():
        store.add_speech(names[name], ids[speech.reference], speech.voice, read.voice_versions.get(name))
        texts[names[name]] = speech.reference
    return texts


def _add_answers(read: Transcripts, names: dict[str, str], sentences: dict[str, str], store: Store) -> None:
    finished = store.rows("SELECT speech, noise, recognizer, transcript FROM cells WHERE failure IS NULL")
    stored = {Key(*key): transcript for *key, transcript in finished}
    known = {name for (name,) in store.rows("SELECT id FROM recognizers")}
    for name in dict.fromkeys(key.recognizer for key in read.answers if key.recognizer not in known):
        store.add_recognizer(name, None)
    for given, answer in read.answers.items():
        key = given._replace(speech=names[given.speech])
        if key in stored:
            if not answer.failure and stored[key].split() != answer.transcript.split():
                raise _differs(f"the transcript of {key.speech!r} by {key.recognizer!r}")
        elif answer.failure:
            store.add_failure(key, answer.failure)
        else:
            version, seconds = read.recognizer_versions.get(given), read.seconds.get(given)
            store.add_transcript(key, sentences[key.speech], answer.transcript, version, seconds)


def _differs(what: str) -> InputError:
    return InputError(f"{what} differs from the store's: rename it in the table, or use a new store")
