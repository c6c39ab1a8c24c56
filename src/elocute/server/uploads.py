"""A request's body, gathered in memory and checked piece by piece.

The framework's own form reader moves large files to disk, and accepts a form that was cut short.
"""

import io
from collections.abc import Sequence
from typing import Literal

from fastapi import HTTPException
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from elocute.errors import InputError
from elocute.scoring.calibration import Strictness, check_strictness
from elocute.server.settings import Settings
from elocute.server.wav import WavHeader, wav_header
from elocute.text import Accent, WordPhones, check_accent, parse_phones_option

_MOST_FIELDS = 20
_TEXTS = (b"text", b"phones", b"strictness", b"accent")
_CHARACTERS_PER_SECOND = 20  # of a fast reader
_BYTES_PER_SECOND = 200_000  # of 16-bit stereo at 48 kHz, and more than any compressed sound


class BadField(HTTPException):
    """A refusal that says which of the two is at fault, so that a page can say what to do."""

    def __init__(self, status: int, field: Literal["audio", "text"], detail: str) -> None:
        super().__init__(status, detail)
        self.field = field


class Upload:
    """A body that is the recording itself. If it is `streamed`, its header was written before its end was known."""

    def __init__(self, settings: Settings, text: str = "", *, streamed: bool = False) -> None:
        self.audio = io.BytesIO()
        self.text = text
        self.phones: Sequence[WordPhones] | None = None
        self.strictness: Strictness | None = None  # the server's own
        self.accent: Accent = "any"
        self.size = 0
        self._settings, self._streamed = settings, streamed
        self._wav: WavHeader | None = None
        self._check_text(len(text))

    def check_size(self, size: int) -> None:
        if size > self._settings.max_bytes:
            raise BadField(413, "audio", f"the upload is larger than the limit of {self._settings.max_megabytes:g} MB")

    def guess_seconds(self, size: int) -> float:
        """The least that a recording of `size` bytes, with this text, is likely to last."""
        rate = self._wav.bytes_per_second if self._wav else _BYTES_PER_SECOND
        return max(size / rate, len(self.text) / _CHARACTERS_PER_SECOND)

    def write(self, piece: bytes) -> None:
        self.size += len(piece)
        self.check_size(self.size)
        self._take(piece)
        self._check_wav_length()

    def finish(self) -> None:
        if not self.audio.tell():
            raise BadField(400, "audio", "the audio is empty")
        if self._streamed and self._wav and self._wav.size % self._wav.bytes_per_second == 0:
            self._forget_length(self._wav)
        self.audio.seek(0)

    def _forget_length(self, wav: WavHeader) -> None:
        """Whole seconds that never came were a streaming client's guess. Zero tells the decoder so."""
        if wav.start + wav.size > self.audio.tell():
            self.audio.seek(wav.start - 4)
            self.audio.write(bytes(4))

    def _take(self, piece: bytes) -> None:
        self.audio.write(piece)

    def _check_text(self, characters: int) -> None:
        if characters > (limit := self._settings.max_characters):
            raise BadField(413, "text", f"the text is longer than the limit of {limit:,} characters")

    def _check_wav_length(self) -> None:
        """A plain WAV's length shows in its size. That of other formats is counted as they are decoded."""
        with self.audio.getbuffer() as file:
            wav = self._wav = self._wav or wav_header(file)
        if wav is None:
            return
        came, minutes = self.audio.tell() - wav.start, self._settings.max_minutes
        if min(came, wav.size or came) > 60 * minutes * wav.bytes_per_second:
            raise BadField(413, "audio", f"the audio is longer than the limit of {minutes:g} minutes")


class Form(Upload):
    """A multipart form with the fields `audio`, `text` and, optionally, `phones`, `strictness` and `accent`."""

    def __init__(self, settings: Settings, content_type: str | None) -> None:
        super().__init__(settings)
        kind, options = parse_options_header(content_type)
        if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
            raise HTTPException(415, "send multipart/form-data, with its boundary, and the fields 'audio' and 'text'")
        self._fields = {b"audio": self.audio} | {name: io.BytesIO() for name in _TEXTS}
        self._names: list[bytes] = []
        self._header, self._value, self._name = bytearray(), bytearray(), b""
        self._ended = False
        try:
            self._parser: MultipartParser = MultipartParser(
                options[b"boundary"],
                {
                    "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
                    "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                    "on_header_end": self._end_header,
                    "on_headers_finished": self._begin_field,
                    "on_part_data": self._add_to_field,
                    "on_end": self._end,
                },
            )
        except FormParserError as error:
            raise InputError("the form's boundary is not valid") from error

    def finish(self) -> None:
        if not self._ended:
            raise InputError("the form was cut short" if self.size else "the request is empty")
        for name in (b"audio", b"text"):
            if name not in self._names:
                raise InputError(f"the form has no field '{name.decode()}'")
        super().finish()
        try:
            self.text, *options = (self._fields[name].getvalue().decode("utf-8-sig") for name in _TEXTS)
        except UnicodeDecodeError as error:
            raise InputError("the text is not in UTF-8") from error
        self._check_text(len(self.text))
        phones, strictness, accent = (option.strip() for option in options)
        self.phones = parse_phones_option(phones) if phones else None
        self.strictness = check_strictness(strictness) if strictness else None
        self.accent = check_accent(accent or "any")

    def _take(self, piece: bytes) -> None:
        try:
            self._parser.write(piece)
        except FormParserError as error:
            raise InputError("the form is not valid multipart/form-data") from error

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._name = parse_options_header(bytes(self._value))[1].get(b"name", b"")
        self._header.clear()
        self._value.clear()

    def _begin_field(self) -> None:
        name, self._name = self._name, b""
        if name in self._fields and name in self._names:
            raise InputError(f"the form has the field '{name.decode()}' twice")
        if len(self._names) == _MOST_FIELDS:
            raise InputError(f"the form has more than {_MOST_FIELDS} fields")
        self._names.append(name)

    def _add_to_field(self, data: bytes, start: int, end: int) -> None:
        if (field := self._fields.get(self._names[-1])) is not None:
            field.write(data[start:end])
            if field is not self.audio:
                self._check_text(field.tell() // 4)  # a character has up to four bytes

    def _end(self) -> None:
        self._ended = True
