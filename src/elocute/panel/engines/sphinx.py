"""PocketSphinx, with the American English model that comes with it."""

from functools import cached_property
from importlib.metadata import version
from typing import Any

from elocute.errors import require_extra
from elocute.panel.engines.base import Recognizer
from elocute.panel.sound import pcm


class Sphinx(Recognizer):
    def check(self) -> None:
        require_extra("sphinx", "pocketsphinx")

    def version(self) -> str:
        return f"pocketsphinx {version('pocketsphinx')}"

    def transcribe(self, wav: bytes) -> str:
        decoder = self._decoder
        decoder.reinit_feat()  # or its estimate of the noise carries over, and a result depends on the clip before
        decoder.start_utt()
        decoder.process_raw(pcm(wav), full_utt=True)
        decoder.end_utt()
        heard = decoder.hyp()
        return str(heard.hypstr) if heard else ""

    @cached_property
    def _decoder(self) -> Any:
        from pocketsphinx import Decoder

        return Decoder(loglevel="FATAL")
