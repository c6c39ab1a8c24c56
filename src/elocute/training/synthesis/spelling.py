"""ARPAbet as each engine spells it. A stress mark stands just before its vowel."""

import re
from collections.abc import Mapping, Sequence

from elocute.text.phones import PHONES, base, ipa

type Alphabet = Mapping[str, str]


def _alphabet(start: Alphabet, changes: str) -> dict[str, str]:
    return {**start, **dict(change.split("=") for change in changes.split())}


_IPA = _alphabet({phone: ipa(phone) for phone in PHONES}, "AH0=ə ER0=ɚ")
# As eSpeak NG prints IPA, which is what Piper's voices were trained on, and what Kokoro also understands.
AMERICAN = _alphabet(_IPA, "AA=ɑː AO=ɔː ER=ɜː IY=iː IY0=i UW=uː")
BRITISH = _alphabet(AMERICAN, "AE=a OW=əʊ ER0=ə")
# American voices that were trained on British transcripts: they say "ɒ" as AA, and need each R written.
AMERICAN_AS_BRITISH = _alphabet(BRITISH, "AA=ɒ ER0=əɹ")
# Kokoro's own letters.
KOKORO_AMERICAN = _alphabet(_IPA, "EY=A AY=I AW=W OW=O OY=Y ER=ɜɹ ER0=əɹ CH=ʧ JH=ʤ")
KOKORO_BRITISH = _alphabet(BRITISH, "EY=A AY=I AW=W OW=Q OY=Y CH=ʧ JH=ʤ")
ESPEAK = _alphabet(
    {phone: phone.lower() for phone in PHONES},
    "AA=A: AE=a AH=V AH0=@ AO=O: AW=aU AY=aI EH=E ER=3: ER0=3 EY=eI IH=I IY=i: IY0=i OW=oU OY=OI UH=U UW=u: "
    "CH=tS DH=D HH=h JH=dZ NG=N SH=S TH=T Y=j ZH=Z",
)


def symbols(phones: Sequence[str], alphabet: Alphabet, marks: str = "ˈˌ") -> list[str]:
    stress = {"1": marks[0], "2": marks[1]}
    return [stress.get(phone[-1], "") + alphabet.get(phone, alphabet[base(phone)]) for phone in phones]


def with_open_schwas(word: str) -> str:
    """Before the stress and at the end. There a voice that learnt from British transcripts would read "ə" as ER."""
    return re.sub("ə(?![ɹʊ])(?=.*ˈ)|(?<=...)ə$", "ɐ", word)


def with_flaps(word: str) -> str:
    """An American T between a vowel and an unstressed one."""
    return re.sub("(?<=[æɑɔəɛɪʊʌiuːɹAIOWY])t(?=[əɚɪi])", "ɾ", word)
