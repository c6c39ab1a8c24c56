"""What the operator of a server chooses."""

import re
from dataclasses import dataclass, field

from elocute.errors import InputError

KEY_VARIABLE = "ELOCUTE_API_KEY"
WAITING_PER_WORKER = 16
_CHARACTERS_PER_MINUTE = 2_500  # over twice what a fast reader gets through
_ORIGIN = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<host>[a-z0-9._-]+|\[[0-9a-f:]+\])(?P<port>:\d+)?/?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


@dataclass(frozen=True)
class Settings:
    key: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()  # other web sites whose pages may call the server
    workers: int = 1  # recordings scored at once
    queue: int = WAITING_PER_WORKER  # recordings that may wait for a worker
    max_megabytes: float = 50
    max_minutes: float = 10
    patience: float = 30  # seconds that an upload may stall
    head_seconds: float = 10  # for a request's headers to arrive
    stop_seconds: float = 25  # for the requests in hand, once the server is told to stop
    max_connections: int = 512  # well within the usual limit of 1,024 open files
    log_requests: bool = False
    strictness: str = "standard"  # what the page starts with

    def __post_init__(self) -> None:
        if self.key is not None and not re.fullmatch(r"[!-~]+", self.key):
            raise InputError("the API key must be ASCII letters, digits or signs, with no spaces, and not be empty")
        if self.workers < 1:
            raise InputError(f"the number of workers must be 1 or more, not {self.workers}")
        if self.queue < 0:
            raise InputError(f"the queue must have 0 places or more, not {self.queue}")
        if self.max_connections < 1:
            raise InputError(f"the number of connections must be 1 or more, not {self.max_connections}")
        for limit, unit in (self.max_megabytes, "megabytes"), (self.max_minutes, "minutes"):
            if not 0 < limit < float("inf"):
                raise InputError(f"the limit in {unit} must be a number above 0, not {limit:g}")
        if "*" in self.origins and self.key is None:
            raise InputError(f"every web site could use this server: name the allowed origins, or set {KEY_VARIABLE}")
        object.__setattr__(self, "origins", tuple(map(_as_browsers_send, self.origins)))

    @property
    def max_bytes(self) -> int:
        return round(self.max_megabytes * 1e6)

    @property
    def upload_seconds(self) -> float:
        """A client may stream the longest recording as it is spoken."""
        return 60 * self.max_minutes + 2 * self.patience

    @property
    def max_characters(self) -> int:
        return round(_CHARACTERS_PER_MINUTE * max(self.max_minutes, 1))


def _as_browsers_send(origin: str) -> str:
    if origin == "*":
        return origin
    if not (parts := _ORIGIN.fullmatch(origin.lower())):
        raise InputError(f"{origin!r} is not an origin: give a scheme and a host, as in https://app.example.com")
    port = (parts["port"] or "").removesuffix(_DEFAULT_PORTS.get(parts["scheme"], ""))
    return f"{parts['scheme']}://{parts['host']}{port}"
