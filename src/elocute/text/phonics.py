"""Sound out a short word by the spelling rules that children are taught, as made-up words in a phonics check are."""

import re
from itertools import chain, product

from elocute.text.morphology import add_ending
from elocute.text.phones import Reading

# The sounds of each spelling, the usual one first.
_CONSONANTS = {
    "b": "B", "c": "K", "d": "D", "f": "F", "g": "G", "h": "HH", "j": "JH", "k": "K", "l": "L", "m": "M", "n": "N",
    "p": "P", "r": "R", "s": "S", "t": "T", "v": "V", "w": "W", "x": "K S", "y": "Y", "z": "Z", "tch": "CH",
    "dge": "JH", "ch": "CH", "sh": "SH", "th": "TH", "ph": "F", "wh": "W", "qu": "K W", "ck": "K", "ng": "NG",
    "nk": "NG K", "nge": "N JH", "ce": "S", "ge": "JH", "se": "S|Z", "ve": "V", "ze": "Z", "mb": "M", "kn": "N",
    "wr": "R",
}  # fmt: skip
_VOWELS = {
    "a": "AE1", "e": "EH1", "i": "IH1", "o": "AA1", "u": "AH1", "ai": "EY1", "ay": "EY1", "au": "AO1", "aw": "AO1",
    "ea": "IY1|EH1", "ee": "IY1", "ew": "UW1|Y UW1", "ey": "EY1|IY1", "ie": "AY1|IY1", "igh": "AY1", "oa": "OW1",
    "oe": "OW1", "oi": "OY1", "oy": "OY1", "oo": "UW1|UH1", "ou": "AW1|UW1", "ow": "AW1|OW1", "ue": "UW1|Y UW1",
    "ar": "AA1 R", "er": "ER1", "ir": "ER1", "ur": "ER1", "or": "AO1 R", "air": "EH1 R", "are": "EH1 R",
    "ear": "IH1 R|EH1 R", "eer": "IH1 R", "ire": "AY1 ER0", "ore": "AO1 R", "ure": "Y UH1 R|UH1 R",
}  # fmt: skip
# Before a consonant and a silent e.
_LONG_VOWELS = {"a": "EY1", "e": "IY1", "i": "AY1", "o": "OW1", "u": "UW1|Y UW1"}
_ONSET = "(?:s?[cp][lr]?|[bfg][lr]?|s?tr?|dr?|s[klmnw]|[dt]w|[st]hr?|ch|phr?|wh|s?qu|skr|kn|wr|[hjklmnrsvwyz])?"
_CODA = (
    "(?:t?ch|dge|nge|[ln]?[cs]e|l?[gv]e|ze|sh|[ln]?th|m?ph|ck|ng|n[cdkt]|nch|m[bp]t?|l[bdfkmpt]|lch|s[kpt]|[cfpx]t|nst|"
    "ff|ll|ss|zz|bb|dd|gg|nn|tt|[bcdfgklmnpstvxz])"
)
_VOWEL = "|".join(sorted(_VOWELS, key=len, reverse=True))
_LONG = re.compile(rf"({_ONSET})([aeiou])([bdfklmnptvz]|[cgs]e?|[tp]h)(?:(?<=e)|e)(s?)")
_SHORT = re.compile(rf"({_ONSET})((?![aeiou]$)(?:{_VOWEL}))({_CODA}?)((?<![sxzhe])s|)")
_SPELLING = re.compile("|".join(sorted(_CONSONANTS, key=len, reverse=True)))
_LONGEST = 12


def sounded_out(word: str) -> list[Reading]:
    """None unless the lower-case word is spelt like one English syllable, or two closed ones."""
    if len(word) > _LONGEST:
        return []
    if found := _syllable(word):
        return found
    for cut in reversed(range(2, len(word) - 2)):
        closed = word[cut - 1] not in "aeiou" and word[cut] not in "aeiouh"
        if closed and (heads := _syllable(word[:cut])) and (tails := _syllable(word[cut:])):
            head = heads[0][: -1 if heads[0][-1] == tails[0][0] else None]
            return [(*head, *(phone.replace("1", "2") for phone in tail)) for tail in tails]
    return []


def _syllable(letters: str) -> list[Reading]:
    if parts := _LONG.fullmatch(letters):
        vowel, coda = _LONG_VOWELS[parts[2]], parts[3] + "e" * (parts[3] in "cgs")
    elif parts := _SHORT.fullmatch(letters):
        vowel, coda = _VOWELS[parts[2]], re.sub(r"(.)\1", r"\1", parts[3])
    else:
        return []
    start = [_CONSONANTS[spelling] for spelling in _SPELLING.findall(parts[1])]
    if parts[1] in ("c", "g") and parts[2][0] in "ei":
        start = ["S|K" if parts[1] == "c" else "G|JH"]
    # A lone s is said either way: "has", "gas".
    end = ["Z|S"] if coda == "s" and not letters.endswith("ss") else [_CONSONANTS[s] for s in _SPELLING.findall(coda)]
    choices = product(*(sound.split("|") for sound in (*start, vowel, *end)))
    readings = [tuple(chain(*map(str.split, choice))) for choice in choices]
    return [add_ending(reading, "Z") for reading in readings] if parts[4] else readings
