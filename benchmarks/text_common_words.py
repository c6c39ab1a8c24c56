"""Rebuild the list of everyday words: python benchmarks/text_common_words.py [--scowl /usr/share/dict/scowl]

SCOWL (Debian's package `scowl`) tells ordinary words from names and abbreviations, and pocketsphinx's language model
ranks them. Run it again after any change to the readings.
"""

import argparse
import re
from pathlib import Path

from pocketsphinx import LogMath, NGramModel, get_model_path

from elocute.text import Lexicon, read_text
from elocute.text.common import LIST
from elocute.text.morphology import derivations
from elocute.text.phones import base
from elocute.text.standard import readings

# The least log10 frequency. Drills use rarer words than talk does, if they are short: "thaw", "pail", "gnat".
RAREST, RAREST_SHORT = -6.0, -6.9
SHORT = 4  # phones

# These lists are model-written. The first has words that are mostly names, abbreviations, fillers or fragments.
NOT_EVERYDAY = """
    ado ah alb amp ares aye baa bah ben beth bob bop brad burr buts butte cam cant carol chad chi cob coo cooper cox
    dale dean dis doc don dons dos eh eke em erg eta fez fro gab gee gees gimme glen gore ha hah hales hank harry hart
    haves heath hes hicks ho huh id ifs ilk ins inter jack jay jays jimmy john ken kirk lance lea lee levy lopes ma
    madden marc maria mart martin mas mason matt mike mikes miller mis mod ms mu nay newton nick noes non nova oh ohs ok
    pa pap pas patty peter phoenix pi qua re reb ref rev rex rick sac sally sec shes sic smith sol sop sox ted tho thru
    tom ugh uh um ups vs wan warren watt watts whats whit whys wiz wont wright yen yous
"""
UNFIT = """
    abortion anal anus arse ass asshole bastard bawdy bisexual bitch bloody bondage boner boob booby booty bosom breast
    brothel bugger bullshit bum butt chink clitoris cocaine cock condom coon crap crappy cripple crotch cum cumming cunt
    dago damn darn dick dike dildo dope dopey douche dyke ejaculate ejaculation erection erotic fag faggot fart fetish
    fuck gay genital gook groin grope gyp gypsy harem heck hell heroin herpes heterosexual hick homo homosexual
    homosexuality hooker horny hump idiot idiotic imbecile incest intercourse jackass jerk junkie junky kinky leper
    lesbian lewd loin lust lynch masochist masturbate masturbation midget molest molestation moron muff naked negro
    nigger nipple nude nudity ogle opium orgasm orgy panty pedophile pee penis perversion pervert pimp piss poo poop
    porn pornographic pornography prick prostitute prostitution pube pubic puke puss pussy queer rape rapist rectal
    rectum retard sadist savage scum seduce semen sex sexism sexist sexual sexuality sexy shag shit sissy slag sleazy
    slut smut sod sodomy sperm spic spunk squaw stripper stupid stupidity suck suicide testicle thong tit tramp turd
    twat vagina vaginal virgin virginity wank wench whore wop
"""
# These only look like forms of the words above.
INNOCENT = "butter butters buttered buttering peer peers spice spices spiced spicing"


def candidates(scowl: Path) -> set[str]:
    lists = [f"{kind}-words.{size}" for kind in ("english", "american", "british") for size in (10, 20, 35)]
    lists += [f"english-contractions.{size}" for size in (10, 35, 40)]
    words = {word for name in lists for word in (scowl / name).read_text("utf-8").split()}
    # Possessives sound like plurals.
    possessive = r"(?!(?:it|he|she|that|there|here|what|who|where|let)'s).*'s"
    return {"I"} | {w for w in words if re.fullmatch(r"a|[a-zI][a-z']+", w) and not re.fullmatch(possessive, w)}


def is_fit(word: str) -> bool:
    stems = {word, *(way.stem for way in derivations(word))}
    return word not in NOT_EVERYDAY.split() and (word in INNOCENT.split() or stems.isdisjoint(UNFIT.split()))


def row(word: str, lexicon: Lexicon) -> str:
    listed = dict.fromkeys(" ".join(map(base, reading)) for reading in readings(word.lower(), "us"))
    tokens = (read_text(word, lexicon, accent)[0] for accent in ("us", "gb", "any"))
    accepted = dict.fromkeys(" ".join(map(base, reading)) for token in tokens for reading in token.readings)
    return ",".join([word, *listed, *(f"~{sounds}" for sounds in accepted if sounds not in listed), "\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scowl", type=Path, default=Path("/usr/share/dict/scowl"))
    model, unit = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin")), LogMath().log_to_log10(1)
    frequency = {word: model.prob([word.lower()]) * unit for word in candidates(parser.parse_args().scowl)}
    words = [
        word
        for word in sorted(frequency, key=lambda word: (-frequency[word], word))
        if frequency[word] >= RAREST_SHORT
        and (found := readings(word.lower()))
        and (frequency[word] >= RAREST or len(found[0]) <= SHORT)
        and is_fit(word)
    ]
    lexicon = Lexicon()
    LIST.write_text("".join(row(word, lexicon) for word in words), "ascii", newline="\n")
    print(f"{len(words):,} words, {LIST.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
