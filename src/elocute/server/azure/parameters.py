"""What an Azure client asks for: the language, and the `Pronunciation-Assessment` header."""

import base64
import json
import re
import reprlib
from dataclasses import dataclass
from typing import Any

from elocute.errors import InputError

HEADER = "Pronunciation-Assessment"


@dataclass(frozen=True)
class Parameters:
    text: str
    hundred_mark: bool
    granularity: str
    comprehensive: bool
    miscues: bool
    prosody: bool
    ipa: bool
    candidates: int  # how many spoken phonemes to list for each expected one


def check_language(language: str | None) -> None:
    if language is None:
        raise InputError("the language is missing: add ?language=en-US to the URL")
    if not re.fullmatch(r"en-[a-z]{2}", language.lower()):
        raise InputError(f"only English is supported, as in language=en-US, not {reprlib.repr(language)}")


def read_parameters(header: str | None) -> Parameters:
    """Names and values may be in any letter case, and booleans and numbers may be strings, as clients send them."""
    fields = _decode(header)

    def choice(name: str, *values: str) -> str:
        given = fields.get(name.lower(), values[0])
        for value in values:
            if str(given).lower() == value.lower():
                return value
        raise InputError(f"{name} must be {' or '.join(values)}, not {reprlib.repr(given)}")

    text, count = fields.get("referencetext"), str(fields.get("nbestphonemecount", 0))
    if not isinstance(text, str) or not text.strip():
        raise InputError("ReferenceText must be the text that was read: unscripted assessment is not supported")
    if not re.fullmatch(r"[0-9]{1,9}", count):
        raise InputError(f"NBestPhonemeCount must be a whole number, not {reprlib.repr(count)}")
    return Parameters(
        text=text,
        hundred_mark=choice("GradingSystem", "FivePoint", "HundredMark") == "HundredMark",
        granularity=choice("Granularity", "Phoneme", "Word", "FullText"),
        comprehensive=choice("Dimension", "Basic", "Comprehensive") == "Comprehensive",
        miscues=choice("EnableMiscue", "False", "True") == "True",
        prosody=choice("EnableProsodyAssessment", "False", "True") == "True",
        ipa=choice("PhonemeAlphabet", "SAPI", "IPA") == "IPA",
        candidates=int(count),
    )


def _decode(header: str | None) -> dict[str, Any]:
    if header is None:
        raise InputError(f"the {HEADER} header is missing: this server assesses a known text, and does not transcribe")
    try:
        # Either alphabet of base64, padded or not. Clients that paste the text into their JSON leave line breaks raw.
        standard = header.replace("-", "+").replace("_", "/")
        fields = json.loads(base64.b64decode(standard + "=="), strict=False)
        return {name.lower(): value for name, value in fields.items() if value is not None}
    except (ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"the {HEADER} header must be the base64 of a JSON object in UTF-8") from error
