"""Amazon Polly's SynthesizeSpeech."""

import hashlib
import hmac
import os
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

import httpx
import numpy as np

from elocute.audio import RATE, Audio
from elocute.panel.engines.base import Control, Synthesizer, Voice
from elocute.panel.engines.cloud.formats import audio_of, check_size, escaped, prosody
from elocute.panel.engines.cloud.keys import read_key
from elocute.panel.engines.cloud.service import Service, check_range, find_region
from elocute.panel.engines.cloud.transport import Credentials


@dataclass(frozen=True, repr=False, kw_only=True)
class Signature(Credentials):
    """Signature Version 4, for a request with no query. botocore's signer would log the session token."""

    key_id: str
    secret: str
    region: str

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response]:
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        signed = {"host": request.headers["Host"], "x-amz-date": now, **self.headers}
        names = ";".join(signed)
        lines = "".join(f"{name}:{value}\n" for name, value in signed.items())
        canonical = "\n".join([request.method, request.url.raw_path.decode(), "", lines, names, _hash(request.content)])
        scope = f"{now[:8]}/{self.region}/polly/aws4_request"
        digest = f"AWS4{self.secret}".encode()
        for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{_hash(canonical.encode())}"):
            digest = hmac.digest(digest, part.encode(), "sha256")
        request.headers.update(signed)
        request.headers["Authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.key_id}/{scope}, SignedHeaders={names}, Signature={digest.hex()}"
        )
        yield request


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(kw_only=True, eq=False)
class PollySynthesizer(Service, Synthesizer):
    labels = ("locale", "gender")
    usual_key_variable = "AWS_SECRET_ACCESS_KEY"

    model: Literal["standard", "neural", "long-form", "generative"] = "standard"
    region: str | None = None

    def usual_url(self) -> str:
        return f"https://polly.{self._region()}.amazonaws.com"

    def credentials(self) -> Credentials:
        key_id, secret = read_key("AWS_ACCESS_KEY_ID"), self.key()
        token = {"x-amz-security-token": read_key("AWS_SESSION_TOKEN")} if os.environ.get("AWS_SESSION_TOKEN") else {}
        return Signature(token, (key_id, secret, *token.values()), key_id=key_id, secret=secret, region=self._region())

    def version(self) -> str:
        return f"Polly 2016-06-10, {self.model}"

    def controls(self, voice: Voice) -> tuple[Control, ...]:
        return ("pitch", "rate") if self.model == "standard" else ("rate",)

    def check_voice(self, voice: Voice) -> None:
        if "pitch" in self.controls(voice):
            # From -33% to +50%.
            check_range("pitch", voice.pitch, -7, 7)
        check_range("rate", voice.rate, 0.2, 2)

    def check_text(self, text: str) -> None:
        check_size(len(text), 3000, "characters")
        # 6,000 with the tags.
        check_size(len(escaped(text)), 5900, "characters as SSML")

    def synthesize(self, text: str, voice: Voice) -> Audio:
        request = {
            "Engine": self.model,
            "VoiceId": voice.name,
            "Text": f"<speak>{prosody(text, voice, f'{voice.rate:.0%}')}</speak>",
            "TextType": "ssml",
            "OutputFormat": "pcm",  # the only lossless one
            "SampleRate": str(RATE),
        }
        return self.post("/v1/speech", lambda reply: np.frombuffer(audio_of(reply), "<i2"), json=request), RATE

    def _region(self) -> str:
        return find_region(self.region, "AWS_REGION", "AWS_DEFAULT_REGION")
