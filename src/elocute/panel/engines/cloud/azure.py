"""Azure Speech's REST interfaces: text to speech, and speech to text for short audio."""

import re
from dataclasses import dataclass

from elocute.audio import RATE, Audio
from elocute.panel.engines.base import Control, Recognizer, Synthesizer, Voice
from elocute.panel.engines.cloud.formats import (
    audio_of,
    check_duration,
    check_size,
    escaped,
    joined,
    json_of,
    locale_of,
    prosody,
)
from elocute.panel.engines.cloud.service import Service, check_range, find_region
from elocute.panel.engines.cloud.transport import Credentials, Reply, TryAgain

# Not AlloyTurboMultilingualNeural and its kin, which are Azure's own.
_OPENAI_VOICE = re.compile("-(Alloy|Echo|Fable|Onyx|Nova|Shimmer)MultilingualNeural", re.IGNORECASE)


@dataclass(kw_only=True, eq=False)
class _Azure(Service):
    usual_key_variable = "AZURE_SPEECH_KEY"

    region: str | None = None

    def credentials(self) -> Credentials:
        return Credentials({"Ocp-Apim-Subscription-Key": self.key()}, (self.key(),))

    def regional_url(self, service: str) -> str:
        return f"https://{find_region(self.region, 'AZURE_SPEECH_REGION')}.{service}.speech.microsoft.com"


@dataclass(kw_only=True, eq=False)
class AzureSynthesizer(_Azure, Synthesizer):
    labels = ("gender",)

    def usual_url(self) -> str:
        return self.regional_url("tts")

    def version(self) -> str:
        return "Azure text to speech v1"

    def controls(self, voice: Voice) -> tuple[Control, ...]:
        # HD voices, such as en-US-Ava:DragonHDLatestNeural, and OpenAI's take only part of SSML, without prosody.
        whole = re.fullmatch(r"[\w-]+Neural", voice.name, re.IGNORECASE) and not _OPENAI_VOICE.search(voice.name)
        return ("pitch", "rate") if whole else ()

    def check_voice(self, voice: Voice) -> None:
        # Azure would put another level in place of one out of range, without a word.
        if self.controls(voice):
            check_range("pitch", voice.pitch, -12, 7)
            check_range("rate", voice.rate, 0.5, 2)

    def check_text(self, text: str) -> None:
        # Audio is cut off at ten minutes, which about this much text fills at half speed.
        check_size(len(text), 4000, "characters")

    def synthesize(self, text: str, voice: Voice) -> Audio:
        ssml = (
            f'<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="{escaped(locale_of(voice))}">'
            f'<voice name="{escaped(voice.name)}">{prosody(text, voice, f"{voice.rate - 1:+.0%}")}</voice></speak>'
        )
        headers = {"Content-Type": "application/ssml+xml", "X-Microsoft-OutputFormat": "riff-24khz-16bit-mono-pcm"}
        return self.post("/cognitiveservices/v1", audio_of, content=ssml.encode(), headers=headers)


@dataclass(kw_only=True, eq=False)
class AzureRecognizer(_Azure, Recognizer):
    language: str = "en-US"

    def usual_url(self) -> str:
        return self.regional_url("stt")

    def version(self) -> str:
        return f"Azure speech to text for short audio v1, {self.language}"

    def transcribe(self, wav: bytes) -> str:
        check_duration(wav, 60)
        return self.post(
            "/speech/recognition/conversation/cognitiveservices/v1",
            _transcript,
            content=wav,
            params={"language": self.language, "format": "detailed", "profanity": "raw"},
            headers={"Content-Type": f"audio/wav; codecs=audio/pcm; samplerate={RATE}", "Accept": "application/json"},
        )


def _transcript(reply: Reply) -> str:
    result = json_of(reply)
    status = result["RecognitionStatus"]
    if status in ("NoMatch", "InitialSilenceTimeout", "BabbleTimeout"):
        return ""
    if status != "Success":
        raise TryAgain(f"the service reports the status {status}")
    return joined(result["NBest"][0]["Lexical"])
