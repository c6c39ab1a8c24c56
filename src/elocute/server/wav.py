"""What the start of an uncompressed WAV file says about the rest, so that too long an upload is refused early."""

import struct
from dataclasses import dataclass

_CHUNK = struct.Struct("<4sI")  # name, size
_FORMAT = struct.Struct("<H2xI4xH")  # coding, frames a second, bytes a frame
_UNCOMPRESSED = (1, 3, 6, 7, 0xFFFE)
_MOST_CHUNKS = 16


@dataclass(frozen=True)
class WavHeader:
    bytes_per_second: int
    start: int  # of the samples
    size: int  # of the samples, as stated; a writer that cannot know it yet puts 0 or a huge number


def wav_header(file: memoryview) -> WavHeader | None:
    """None for another format, or if too little has come."""
    if bytes(file[:4]) + bytes(file[8:12]) != b"RIFFWAVE":
        return None
    place, bytes_per_second = 12, 0
    try:
        for _ in range(_MOST_CHUNKS):
            name, size = _CHUNK.unpack_from(file, place)
            place += _CHUNK.size
            if name == b"fmt ":
                coding, rate, frame = _FORMAT.unpack_from(file, place)
                bytes_per_second = rate * frame if coding in _UNCOMPRESSED else 0
            elif name == b"data" and bytes_per_second:
                return WavHeader(bytes_per_second, place, size)
            place += size + size % 2
    except struct.error:
        pass
    return None
