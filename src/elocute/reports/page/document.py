"""Join the page's markup, styles, scripts and data into one document."""

import hashlib
import json
import re
from base64 import b64encode
from importlib.resources import files
from string import Template

from elocute.acoustics.framing import seconds
from elocute.audio import RATE, SUFFIXES, Floats
from elocute.outputs import BLANK_SEAL, sealed
from elocute.reports.page.recording import flac
from elocute.scoring import quality
from elocute.scoring.calibration import Strictness
from elocute.scoring.marks import GOOD_FROM, WRONG_BELOW
from elocute.scoring.results import Result
from elocute.text.phones import PHONES, ipa

_STYLES = ("theme", "controls", "studio", "summary", "words", "card")
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def practice_page(strictness: Strictness = "standard") -> str:
    """The page that records and scores. It posts to `v1/score`, relative to its own address."""
    return _document("practice", _read("practice.html"), {"suffixes": sorted(SUFFIXES), "strictness": strictness})


def result_page(result: Result, samples: Floats) -> str:
    """The view of one result, with the recording inside. `samples` are what `elocute.audio.load` returns."""
    return _document("saved", "", {"result": result.to_dict(), "recording": b64encode(flac(samples)).decode()})


def content_security_policy() -> str:
    """The header to serve `practice_page` with. It adds the one rule that a document cannot set for itself."""
    return f"{_policy('practice')}; frame-ancestors 'none'"


def _document(entry: str, controls: str, content: dict[str, object]) -> str:
    facts = {
        "goodFrom": GOOD_FROM,
        "wrongBelow": WRONG_BELOW,
        "noisy": {"below": quality.NOISY_BELOW, "advice": quality.NOISY},
        "distorted": {"from": quality.CLIPPED_FROM, "advice": quality.DISTORTED},
        "rate": RATE,
        "pitchStep": seconds(1),
        "ipa": {phone: ipa(phone) for phone in PHONES},
    }
    # With no "<" left in it, no text can end the element that holds the data.
    data = json.dumps(facts | content, separators=(",", ":")).replace("<", r"\u003c")
    page = Template(_read("page.html")).substitute(
        seal=BLANK_SEAL,
        policy=_policy(entry),
        style=_style(),
        icons=_read("icons.svg"),
        controls=controls,
        data=data,
        script=_script(entry, set()),
    )
    return sealed(page.encode()).decode()


def _policy(entry: str) -> str:
    return (
        f"default-src 'none'; script-src {_digest(_script(entry, set()))}; style-src {_digest(_style())}; "
        "connect-src 'self'; media-src blob:; img-src data:; base-uri 'none'; form-action 'none'; "
        "require-trusted-types-for 'script'"
    )


def _script(name: str, seen: set[str]) -> str:
    """A module after those that it imports. They end up in one scope, so their top-level names must differ."""
    if name in seen:
        return ""
    seen.add(name)
    source = _read(f"scripts/{name}.js")
    return "".join(_script(imported, seen) for imported in _IMPORT.findall(source)) + _IMPORT.sub("", source)


def _style() -> str:
    return "".join(_read(f"styles/{name}.css") for name in _STYLES)


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
