"""The whole analysis of a study, as one JSON-ready record. The report and the terminal summary only present it."""

from collections import Counter
from dataclasses import asdict

from elocute.errors import InputError
from elocute.irt.fitting import Fit
from elocute.irt.records import Record, records
from elocute.irt.responses import ModelName
from elocute.panel.explain import curves, effects
from elocute.panel.explain.answers import Answers, level_one
from elocute.panel.explain.charges import Charges, clean_cells, is_runaway
from elocute.panel.explain.factors import design_of
from elocute.panel.explain.league import league
from elocute.panel.explain.level_two import LevelTwo, is_crossed, level_two, unsplit
from elocute.panel.explain.pronunciation import pronunciations
from elocute.panel.explain.recognizers import rank_recognizers
from elocute.panel.explain.short_list import short_list
from elocute.panel.explain.standings import MOST_COMPARED, add_estimates, add_places, error_rates
from elocute.panel.failures import blamed
from elocute.panel.study import Study, VoiceSetting

FORMAT = 1
MOST_CELLS = 1_000_000
MOST_RECOGNIZERS = 100
MOST_FAILURES = 10


def explain(study: Study, model: ModelName = "counts") -> Record:
    """Every key is always present. A part that the design cannot support is None or empty, and `notes` says why."""
    _check(study, model)
    blame, clean, notes = blamed(study), clean_cells(study.cells), []
    hearing, speaking = Charges.of(study.cells, "recognizer", blame), Charges.of(clean, "voice", blame)
    if not study.voices:  # a clip that could not be made is then nobody's fault
        speaking = Charges.of((cell for cell in clean if cell.failure is None), "voice", blame)
    answers, spoken = Answers(hearing.counted), Answers(speaking.counted)
    if len(clean) < len(study.cells):
        notes.append("Voices and sentences are judged on the clean clips. All else includes the noisy ones.")
    crossed = is_crossed(spoken)
    first = second = None
    try:
        first = level_one(answers, model)
        second = level_two(spoken, model) if crossed else unsplit(spoken, model)
    except InputError as error:
        notes.append(f"{'Voices and sentences have' if first else 'There is'} only WER, and no IRT fit: {error}.")
    stages = [stage.convergence for stage in (first, second) if stage]
    notes += [f"A fit did not converge, so doubt its estimates: {s.reason}." for s in stages if not s.converged]
    if first and len(answers.recognizer) == 1:
        notes.append("With one recognizer, difficulty is only what that recognizer finds hard.")
    if second and not crossed and any(cell.cut_short or not cell.normalised for cell in spoken.cells):
        notes.append(
            "Transcripts that are cut short or empty count in WER and ability, but not in sentence difficulty."
        )
    if second and second.quality and not crossed:
        notes.append(
            "The voices say different sentences, so a voice's WER and quality include how easy its sentences are."
        )

    recognizers, differences = rank_recognizers(hearing, answers, first)
    voices, sentences = _voices(study, speaking, second), _sentences(study, spoken, second)
    failures = Counter(
        (
            cell.recognizer if side == "recognizer" else None,
            cell.voice if side == "voice" else None,
            cell.failure,
            cause,
        )
        for cell, (side, cause) in blame.items()
    )
    split = second is not None and crossed
    return {
        "format": FORMAT,
        "model": model,
        "converged": all(stage.converged for stage in stages) if stages else None,
        "notes": notes,
        "clips": len(answers.clips),
        "normaliser": study.normaliser,
        "cells": len(study.cells) - len(blame),
        "failed": failures.total(),
        "recognizers": recognizers,
        "differences": differences,
        "voices": voices,
        "sentences": sentences,
        **_difficulty(study, answers, first, crossed),
        "fingerprints": (
            curves.fingerprints(spoken, second.quality, second.difficulty)
            if second and second.quality and crossed
            else []
        ),
        "hardest": curves.hardest(study, answers, first),
        "short_list": short_list(study, spoken, recognizers, voices if split else []) if second else None,
        "pronunciation": pronunciations(study),
        "cut_short": [
            {"speech": cell.speech, "noise": cell.noise, "recognizer": cell.recognizer}
            for cell in answers.cells
            if cell.cut_short
        ],
        "runaway": [
            {
                "speech": cell.speech,
                "noise": cell.noise,
                "recognizer": cell.recognizer,
                "voice": cell.voice,
                "text": study.sentences[cell.sentence].text,
                "transcript": cell.transcript,
                "errors": cell.errors,
            }
            for cell in filter(is_runaway, answers.cells)
        ],
        "failures": [
            dict(zip(("recognizer", "voice", "reason", "cause"), failure, strict=True)) | {"cells": count}
            for failure, count in failures.most_common(MOST_FAILURES)
        ],
        "versions": list(map(asdict, study.versions)),
    }


def _check(study: Study, model: str) -> None:
    if model not in ("counts", "beta3"):
        raise InputError(f"a study's model is counts or beta3, not {model!r}")
    for members, name, most in (study.cells, "cells", MOST_CELLS), (study.recognizers, "recognizers", MOST_RECOGNIZERS):
        if len(members) > most:
            raise InputError(f"the study has {len(members):,} {name}, and the limit for a report is {most:,}")
    if study.cells and all(cell.errors is None for cell in study.cells):
        raise InputError(f"every call in the study failed, the first with: {study.cells[0].failure}")


def _voices(study: Study, charges: Charges, second: LevelTwo | None) -> list[Record]:
    if not study.voices:
        return []
    rows = league(charges, "quality", second.quality if second else None).rows
    for row in rows:
        voice = study.voices.get(row["id"]) or VoiceSetting(row["id"])
        row |= {
            "attributes": dict(voice.attributes),
            "processed": list(voice.processed),
            "trained_on": voice.trained_on,
        }
    return rows


def _sentences(study: Study, answers: Answers, second: LevelTwo | None) -> list[Record]:
    rows = error_rates(answers.errors, answers.words, answers.sentence, answers.clip)
    slopes = {slope["id"]: slope for slope in records({"discrimination": second.discrimination})} if second else {}
    for row in rows:
        row |= {"text": study.sentences[row["id"]].text} | slopes.get(row["id"], {})
    by_id, difficulty = {row["id"]: row for row in rows}, second.difficulty if second else None
    add_estimates(by_id, "difficulty", difficulty)
    if difficulty and len(difficulty) <= MOST_COMPARED:
        add_places(
            by_id, difficulty.ids, ~difficulty.ties(jointly=True) & (difficulty.value[:, None] > difficulty.value)
        )
    return sorted(rows, key=lambda row: row["difficulty" if difficulty else "wer"], reverse=True)


def _difficulty(study: Study, answers: Answers, fit: Fit | None, crossed: bool) -> Record:
    """The paper's analysis. It is of level-1 difficulty, which owes nothing to a clip's voice or its sentence."""
    if fit is None:
        lists = "factors", "factors_left_out", "gender_within_locale", "item_curves", "recognizer_curves"
        return {"distribution": None, "length": None} | {name: [] for name in lists}
    design, difficulty = design_of(study, answers, crossed), fit.difficulty.value
    return {
        "distribution": effects.distribution(difficulty),
        "length": effects.length_trend(study, answers, design, difficulty),
        "factors": effects.effects(answers, design, difficulty),
        "factors_left_out": [{"id": name, "reason": reason} for name, reason in design.left_out.items()],
        "gender_within_locale": effects.gender_within_locale(design, difficulty),
        "item_curves": curves.item_curves(study, answers, fit),
        "recognizer_curves": curves.recognizer_curves(answers, difficulty),
    }
