"""Rules that turn an American dictionary reading into the other standard ways to say the word.

A rule rewrites a reading in which each phone carries the letters that spell it, as in " N:n AA1:o T:t ", because
the same sound changes in one word and stays in another ("lot" but not "spa", "new" but not "noon").
"""

import re
import reprlib
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from elocute.errors import InputError
from elocute.text.phones import Reading, base

type Accent = Literal["us", "gb", "any"]
ACCENTS: tuple[Accent, ...] = ("us", "gb", "any")

# The letters that a phone's spelling may start with, where they are not just the phone's own name.
_LETTERS = {
    "AA": "aoe", "AE": "a", "AH": "aeiouy", "AO": "ao", "AW": "oa", "AY": "iyea", "EH": "ea", "ER": "aeiouyr",
    "EY": "ae", "IH": "aeiouy", "IY": "eiy", "OW": "oe", "OY": "o", "UH": "ou", "UW": "oue",
    "CH": "ct", "DH": "t", "F": "fpg", "HH": "h", "JH": "jgd", "K": "kcqx", "NG": "n", "S": "sc", "SH": "sct",
    "TH": "t", "W": "wu", "Z": "zs", "ZH": "szg",
}  # fmt: skip


class _Rule(NamedTuple):
    sounds: str
    replacement: str
    spelling: str = ""

    def apply(self, word: str, spelt: str) -> str:
        if re.search(self.sounds, spelt) and re.search(self.spelling, word.removesuffix("'s")):
            return re.sub(self.sounds, self.replacement, spelt)
        return spelt


_VOWEL = r"[A-Z]{2}\d"
_NO_VOWEL_NEXT = rf"(?!\S* {_VOWEL})"
_BATH_WORDS = (
    r"aft|(?:st|gir)aff|(?:h|c)al[fv]|laugh|draught|graph(?:s|ed|ing)?$|(?:^|foot|war)paths?(?:way|$)|bath(?!o)|rather|lather"
    r"|(?<![lg])ask(?!a)|flask|asp(?:s|ed|ing)?$|raspb|(?:cl|gl|gr|br)ass(?!i[cf])|pass(?:$|e[ds]|er|ing|port|word)"
    r"|^(?:(?:broad|fore|over|out|pod)?c|f|l|m|p|v|bl|agh|gh|contr)ast(?:$|s$|e[dnr]|est|ing|ly|le)|plaster|master"
    r"|disast|nast[yi](?!c)|pastor|pasture|rascal|(?:^d|ch|gl|^l|^fr|pr|^tr|dv|enh|^st)anc(?:e|ing)|anch(?:$|e[sd]|ing)"
    r"|(?:^ch|pl|^gr|^sl|ench)ant(?:$|s|e[dr]|ing)|vantag|^aunt|^(?:ca|sha)n't|answer|(?:com|de|re|repri)mand"
    r"|slander|(?:s|ex)ampl|banana|pyjama|morale|caste$|enchant|rancher|pastime|soprano|finale|gala$|piranha|strata"
)
# "marry" and "hurry" keep a short vowel before R.
_SHORT_BEFORE_R = (
    _Rule(
        rf"EH([12]:a R:r\S* {_VOWEL})",
        r"AE\1",
        r"arr|char[aiy]|par(?:[ao]|i(?!ng))|apparen|^(?:ar[aio]|bar[eo]|car[ao]|mar[ai])|lari[tf]|iarit|bari[ct]|karat|lary|cari[bc]|guaran",
    ),
    _Rule(
        rf"ER1:([ou]\S*) (?={_VOWEL})",
        r"AH1:\1 R: ",
        r"(?:[hcw]|sc|fl)[ou]rr[iye](?!d|ng)|our[ai]|orough|rried|[bf]urrow|turret",
    ),
)
# THOUGHT keeps its vowel, which the dictionary sometimes merges with that of "lot".
_THOUGHT = _Rule(r"AA(\d:(?:a[uw]|a(?= L:l)|al\b)\S* )(?!R:|F:)", r"AO\1", "^(?!aunt).*(?:au|aw|al[ltkrsw])")
_BRITISH = (
    # LOT has a rounded vowel, of which AO is the nearest phone. AH would turn "lock" into "luck".
    _Rule(rf"AA(\d:(?:o|(?<=W:w AA\d:)a|(?<=W:wh AA\d:)a|(?<=W:u AA\d:)a)\S* )(?!R:{_NO_VOWEL_NEXT})", r"AO\1"),
    _Rule(r"AE([12]:a\S* (?:F|V|S|TH|DH|N|M|L):)(?!.* AE1)", r"AA\1", _BATH_WORDS),
    # The yod of "new", "duty" and "during".
    _Rule(r"( (?:T|D|N|TH):\S* )(?=U[WH][12]:(?:u|e[wu]))", r"\1Y: "),
    # -ary, -ory, -berry and -mony lose their second stress.
    _Rule(r"(?:EH|AO|OW)[02](:\S* [RN]:\S* IY0)", r"AH0\1", r"...(?:ar|[^s]tor|gor|berr|ter|mon)(?:y|ies)$"),
    *_SHORT_BEFORE_R,
    _Rule(r"AH0(:i\S* L:le)", r"AY2\1", r"...iles?$"),
    _THOUGHT,
    # "which" sounds like "witch".
    _Rule(r"(?<= )HH:\S* (?=W:)", ""),
)
# R is said only before a vowel. These come as one change, since no accent drops some of a word's Rs and keeps others.
_NON_RHOTIC = (
    _Rule(rf"((?:IH|EH|UH|AY|AW)\d:\S* )R:{_NO_VOWEL_NEXT}\S* ", r"\1AH0: "),
    _Rule(rf"ER0:\S* (?={_VOWEL})", "AH0: R: "),
    _Rule("ER0:[a-z']*", "AH0:"),
    _Rule(rf" R:{_NO_VOWEL_NEXT}\S*", ""),
)
# What only some speakers of the accent do.
_SOME_AMERICANS = (
    # CLOTH and THOUGHT have AA for the many who merge "cot" and "caught".
    _Rule(r"AO(\d:o |(?<=W:w AO)\d:a )(?!R:(?!\S* [AI]H0)|L:ll? $)", r"AA\1", r"^(?!.*(?:or(?!an|ig|ei|r|es[t])|wal))"),
    _Rule(r"AO(\d:(?:a[uw]|ou|al(?= K:))\S* )(?!R:)", r"AA\1"),
    _THOUGHT,
    *_SHORT_BEFORE_R,
)  # fmt: skip
_SOME_BRITONS = (
    # The glide of "serious".
    _Rule(rf"(IH1:e\S* |UH1:\S* |EH1:a\S* )(?=R:\S* {_VOWEL})", r"\1AH0: "),
    # "version" and "excursion" end like "nation".
    _Rule(r"(ER1:\S* )ZH:", r"\1SH:", "rsion"),
    # "cure" and "tour" rhyme with "more".
    _Rule(r"UH([12]:\S* )(?:AH0: |(?=R:))", r"AO\1"),
    # "Tuesday" starts like "choose", and "during" like "jury".
    _Rule(r" T:(\S*) Y: ", r" CH:\1 "),
    _Rule(r" D:(\S*) Y: ", r" JH:\1 "),
    _Rule(r"[AI]H0(:i Z:\S* EY1)", r"AY0\1", r"i[sz]ation"),
    # The weak vowel of "happy".
    _Rule(r"IY0(:\S* $)", r"IH0\1"),
)  # fmt: skip
_ANY_ACCENT = (
    # AH0 and IH0 vary freely in "wanted", "chicken" and "possible".
    _Rule(rf"(?<=\S )IH0(:[aeiy]\S* )(?!NG|K:\S* $|SH|{_VOWEL}|$)", r"AH0\1"),
    _Rule(rf"AH0(:(?:[iy]|e(?! [LNR]:)|a(?=i| JH| S:ce| T:te))\S* )(?![LR]:|{_VOWEL}|$)", r"IH0\1",
          r"^(?!.*[cgstx](?:io|ia|ean))"),
    # Syllabic L and N: "little", "season".
    _Rule(rf"( (?:[PBTDKGFVSZMN]|SH|CH|JH):\S* )AH0:\S* (?=L:{_NO_VOWEL_NEXT})", r"\1", "..[aeiouy].|le"),
    _Rule(rf"(\d:.* (?:[TDSZFV]|SH|ZH):\S* )AH0:\S* (?=N:{_NO_VOWEL_NEXT})", r"\1"),
    # A weak vowel drops out between the stress and another weak syllable: "camera", "family".
    _Rule(r"([12]:\S* (?:(?![RLW])[A-Z]+:\S* )+)(?:ER0:\S*|AH0:\S* R:\S*) (?=(?:AH|IH|IY)0)", r"\1R: "),
    _Rule(r"(1:\S* (?:(?![RLW])[A-Z]+:\S* )+)[AI]H0:\S* (?=L:\S* IY0)", r"\1", r"(?:[^dprs]i|[cnu]al|ful)ly$"),
    _Rule(r"UW(\d:oo M:)", r"UH\1", r"..rooms?$"),
    _Rule(r"EY[02](:ay (?:Z:\S* )?$)", r"IY0\1", r"(?:mon|tues|nes|thurs|fri|satur|sun|yester)days?$"),
    _Rule(r"( [TDSN]:\S* )AH0:\S* (?=R:\S* IY0:\S* (?:Z:\S* )?$)", r"\1", r"[aeo]r(?:y|ies)$"),
    # Prefixes: "advice", "enforce", "include".
    _Rule(r"^ IH0(?=:e (?:N|NG|M|K:x))", " EH0"),
    _Rule(r" NG(?=:n [KG]:)", " N", r"^(?:[ieuo]|co|no)n[cgq](?!l[aei][ns]|le|er|ress)"),
    _Rule(r"^ AE0", " AH0", "^a[bcd]"),
    # T and D drop out between consonants: "friends", "exactly".
    _Rule(r"( N:\S* )D:\S* (?=(?:[ZSMNFPB]:|L:\S* [AEIOU]))", r"\1"),
    _Rule(r"( [SFKP]:\S* )T:\S* (?=[MNFPB]:|L:\S* [AEIOU])", r"\1"),
    # The weak vowel of "serious" and "before" is written either way.
    _Rule(r"IY0(:\S* AH0)|IY0(:e )(?=.*1)", r"IH0\1\2"),
)  # fmt: skip
_BRITISH_CHANGES = (*((rule,) for rule in _BRITISH), _NON_RHOTIC)
_MOST_CHANGES_MIXED = 3


def check_accent(accent: object) -> Accent:
    for known in ACCENTS:
        if accent == known:
            return known
    raise InputError(f"unknown accent {reprlib.repr(accent)}: use us, gb or any")


def american(word: str, reading: Reading) -> Iterator[Reading]:
    """The reading itself, then its American variants from the likeliest on. There may be repeats."""
    yield reading
    yield from _optional(word, _spelt(word, reading), (*_SOME_AMERICANS, *_ANY_ACCENT))


def british(word: str, reading: Reading) -> Iterator[Reading]:
    """The fully British reading, then its variants from the likeliest on. There may be repeats."""
    spelt = _change(word, _spelt(word, reading), (*_BRITISH, *_NON_RHOTIC))
    yield _phones(spelt)
    yield from _optional(word, spelt, (*_ANY_ACCENT, *_SOME_BRITONS))


def mixed(word: str, reading: Reading) -> Iterator[Reading]:
    """Readings with one British feature each, as in the accents that lie between the two."""
    spelt = _spelt(word, reading)
    return (_phones(_change(word, spelt, change)) for change in _BRITISH_CHANGES)


def _optional(word: str, spelt: str, rules: Sequence[_Rule]) -> Iterator[Reading]:
    free = [rule for rule in rules if rule.apply(word, spelt) != spelt]
    for count in range(1, _MOST_CHANGES_MIXED + 1):
        for chosen in combinations(free, count):
            yield _phones(_change(word, spelt, chosen))


def _change(word: str, spelt: str, rules: Sequence[_Rule]) -> str:
    for rule in rules:
        spelt = rule.apply(word, spelt)
    return spelt


def _phones(spelt: str) -> Reading:
    return tuple(sound.partition(":")[0] for sound in spelt.split())


def _spelt(word: str, reading: Reading) -> str:
    """Pair as many phones as possible, in order, with a letter that can spell them; later letters go with it."""
    fits = [_LETTERS.get(base(phone), phone.lower()) for phone in reading]
    most = [[0] * (len(word) + 1) for _ in range(len(reading) + 1)]
    for i in reversed(range(len(reading))):
        for j in reversed(range(len(word))):
            most[i][j] = most[i + 1][j + 1] + 1 if word[j] in fits[i] else max(most[i + 1][j], most[i][j + 1])
    starts: dict[int, int] = {}
    i = j = 0
    while i < len(reading) and j < len(word):
        if word[j] in fits[i]:
            starts[i] = j
            i, j = i + 1, j + 1
        elif most[i + 1][j] >= most[i][j + 1]:
            i += 1
        else:
            j += 1
    letters = {i: word[a:b] for i, (a, b) in zip(starts, pairwise([*starts.values(), len(word)]), strict=True)}
    return " " + "".join(f"{phone}:{letters.get(i, '')} " for i, phone in enumerate(reading))
