"""Before any work: make sure that every engine of a plan can do its part."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace

from elocute.errors import InputError
from elocute.panel.engines.base import Engine, Synthesizer, Voice
from elocute.panel.engines.registry import Recipe
from elocute.panel.fields import field
from elocute.panel.plan import Plan, PlannedRecognizer, PlannedVoice, sentence_field, short_name
from elocute.panel.study import Attribute, VoiceSetting
from elocute.text import Lexicon, read_text


@dataclass(frozen=True)
class Speaking:
    """How a voice setting is made: what the engine is asked for, and what signal processing then does."""

    recipe: Recipe
    voice: Voice
    pitch: float
    rate: float
    setting: VoiceSetting
    definition: str


@dataclass(frozen=True)
class Ready:
    plan: Plan
    engines: dict[Recipe, Engine]
    voices: list[Speaking]

    def synthesizer(self, recipe: Recipe) -> Synthesizer:
        engine = self.engines[recipe]
        assert isinstance(engine, Synthesizer)
        return engine


def check_plan(plan: Plan) -> Ready:
    """Raises InputError with the field and the remedy. Models are downloaded here, once, and not by every worker."""
    entries: list[PlannedVoice | PlannedRecognizer] = [*plan.voices, *plan.recognizers]
    fields: dict[Recipe, str] = {}
    for entry in entries:
        fields.setdefault(entry.recipe, entry.field)
    with field(plan.name):
        _check_scorable(plan)
        engines = {recipe: _build(recipe, name) for recipe, name in fields.items()}
        # Services first, so that a missing key is not reported after a download.
        for recipe, engine in sorted(engines.items(), key=lambda pair: pair[1].concurrency is None):
            with field(fields[recipe]):
                engine.check()
                if isinstance(engine, Synthesizer):
                    for sentence in plan.sentences:
                        with field(sentence_field(sentence)):
                            engine.check_text(sentence)
        return Ready(plan, engines, [_speaking(voice, engines[voice.recipe]) for voice in plan.voices])


def fingerprint(definition: object) -> str:
    """Stored in place of the options themselves, since a command's arguments or an address may hold a key."""
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()


def _check_scorable(plan: Plan) -> None:
    lexicon = Lexicon()
    for sentence in plan.sentences if plan.scorer else ():
        try:
            read_text(sentence, lexicon)
        except InputError as error:
            raise InputError(f"{sentence_field(sentence)}: {error}; change it, or set pronunciation = false") from error


def _build(recipe: Recipe, name: str) -> Engine:
    with field(name):
        engine: Engine = recipe.build()
        if engine.concurrency is not None and not 1 <= engine.concurrency <= 256:
            raise InputError(f"concurrency must be from 1 to 256, not {engine.concurrency}")
        return engine


def _speaking(planned: PlannedVoice, engine: Engine) -> Speaking:
    assert isinstance(engine, Synthesizer)
    wanted = planned.voice
    with field(planned.field):
        own = engine.controls(wanted)
        asked = replace(
            wanted, pitch=wanted.pitch if "pitch" in own else 0.0, rate=wanted.rate if "rate" in own else 1.0
        )
        engine.check_voice(asked)
    pitch, rate = wanted.pitch - asked.pitch, wanted.rate / asked.rate
    processed = tuple(name for name, applied in (("pitch", pitch != 0), ("rate", rate != 1)) if applied)
    described = {key: value for key, value in asdict(wanted).items() if value is not None}
    attributes: dict[str, Attribute] = {"engine": short_name(planned.recipe), "speaker": planned.speaker, **described}
    del attributes["name"]
    decisive = {key: value for key, value in described.items() if key not in engine.labels}
    setting = VoiceSetting(planned.id, attributes, processed, planned.trained_on)
    return Speaking(planned.recipe, asked, pitch, rate, setting, fingerprint(planned.recipe.definition() | decisive))
