"""What might explain difficulty: a level of each factor for each clip."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from elocute.irt.arrays import Array
from elocute.irt.groups import Groups
from elocute.panel.explain.answers import NO_VOICE, Answers
from elocute.panel.study import Attribute, Details, Study

# The paper's factors come first, and in this order others are held equal while one is tested.
ORDER = ("engine", "locale", "gender", "pitch", "rate", "noise")
UNKNOWN = "(not given)"
MOST_LEVELS = 40
MOST_NUMBERS = 8  # an attribute with more values, such as age, is cut into bands
BANDS = 4


@dataclass(frozen=True, eq=False)
class Design:
    """Everything here has a row for each clip."""

    sentence: Groups
    speaker: Groups  # the voice, whatever its pitch and rate
    crossed: bool
    words: Array
    factors: dict[str, Groups]
    left_out: dict[str, str]  # attributes that are not factors, and why


def speakers(study: Study) -> dict[str | None, str]:
    """The speaker behind each voice setting. Two engines' speakers of one name are told apart."""
    names = {id: _label(voice.attributes.get("speaker", id)) for id, voice in study.voices.items()}
    engines = {id: voice.attributes["engine"] for id, voice in study.voices.items() if "engine" in voice.attributes}
    owners = Counter(name for name, _ in {(names[id], engine) for id, engine in engines.items()})
    apart = {id: f"{engine}/{names[id]}" for id, engine in engines.items() if owners[names[id]] > 1}
    return dict([(None, NO_VOICE), *names.items(), *apart.items()])


def design_of(study: Study, answers: Answers, crossed: bool) -> Design:
    first = np.unique(answers.clip.codes, return_index=True)[1]
    voice, words, speaker_of = answers.voice.take(first), answers.words[first], speakers(study)
    speaker = Groups.of(speaker_of[clip.voice] for clip in answers.clips)
    settings: list[Mapping[str, Attribute]] = [
        study.voices[id].attributes if id in study.voices else {} for id in voice.ids
    ]
    names = dict.fromkeys(name for attributes in settings for name in attributes if name != "speaker")
    found = {name: _levels([attributes.get(name) for attributes in settings]).take(voice.codes) for name in names}
    conditions = [study.details.get(clip.speech, Details()).conditions for clip in answers.clips]
    for name in dict.fromkeys(name for own in conditions for name in own):
        # One import may have given it for whole voices, and another clip by clip.
        found[name] = _levels(
            [own.get(name, settings[k].get(name)) for own, k in zip(conditions, voice.codes, strict=True)]
        )
    if noises := sorted({clip.noise for clip in answers.clips if clip.noise is not None}, reverse=True):
        levels = [None] * any(clip.noise is None for clip in answers.clips) + noises
        labels = tuple("clean" if level is None else f"{level:g} dB" for level in levels)
        found["noise"] = Groups(labels, np.array([levels.index(clip.noise) for clip in answers.clips]))
    # A table's own column may have one of these two names.
    found = {f"{name} (attribute)" if name in ("length", "voice") else name: levels for name, levels in found.items()}
    found = {"length": Groups.bands(words, BANDS)} | {name: found[name] for name in ORDER if name in found} | found
    if len(speaker) < len(voice):
        found["voice"] = speaker

    left_out = {}
    for name, groups in found.items():
        known = [id for id in groups.ids if id != UNKNOWN]
        if len(known) < 2:
            left_out[name] = f"it has one level ({known[0]})"
        elif len(known) > MOST_LEVELS:
            left_out[name] = f"it has {len(known)} levels, and the limit is {MOST_LEVELS}"
    factors = {name: groups for name, groups in found.items() if name not in left_out}
    return Design(answers.sentence.take(first), speaker, crossed, words, factors, left_out)


def _levels(values: Sequence[Attribute | None]) -> Groups:
    """In ascending order, and then those with no value."""
    given = np.array([value is not None for value in values])
    known = [value for value in values if value is not None]
    if any(isinstance(value, str) for value in known):
        ids, codes = np.unique(list(map(_label, known)), return_inverse=True)
        groups = Groups(tuple(ids.tolist()), codes)
    else:
        groups = Groups.bands(np.array(known), MOST_NUMBERS if len(set(known)) <= MOST_NUMBERS else BANDS)
    codes = np.full(len(values), len(groups))
    codes[given] = groups.codes
    return Groups(groups.ids + (UNKNOWN,) * (not given.all()), codes)


def _label(value: Attribute) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
