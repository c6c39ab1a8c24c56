"""HTTP for every service: time-outs, back-off, the cap on calls in flight, and failures that hold no key."""

import random
import re
import threading
import time
import weakref
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from elocute.panel.engines.base import EngineError, EngineStopped
from elocute.panel.engines.cloud.keys import redact

FIRST_WAIT = 1.0  # seconds, doubled at each retry
LONGEST_WAIT = 120.0
MAX_REPLY_BYTES = 64 * 2**20
# Without this, a study would wait out every retry of every cell while a service is down.
MAX_OUTAGES = 8
# How Google, Wit.ai, IBM, Amazon and OpenAI say that a key will not do, with a status other than 401 or 403.
_REFUSED_KEY = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|no-auth|Bad auth|BXNIM04|invalid_api_key|insufficient_quota"
    r"|UnrecognizedClient|InvalidClientTokenId|(Invalid|Incomplete)Signature|ExpiredToken|AccessDenied|NotAuthorized"
)


class Reply(NamedTuple):
    headers: httpx.Headers
    body: bytes


class TryAgain(EngineError):
    """A failure that may pass."""


class _Unavailable(TryAgain):
    """One that lies with the service, whatever was asked of it."""


@dataclass(frozen=True, repr=False)
class Credentials(httpx.Auth):
    """Headers for every request, and the secrets among them."""

    headers: Mapping[str, str] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()

    @staticmethod
    def bearer(key: str) -> Credentials:
        return Credentials({"Authorization": f"Bearer {key}"}, (key,))

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response]:
        request.headers.update(self.headers)
        yield request


def is_local(url: httpx.URL) -> bool:
    return re.fullmatch(r"localhost|127(\.\d+){3}|::1", url.host) is not None


class Transport:
    """Calls to one service, from any number of threads."""

    def __init__(self, url: httpx.URL, credentials: Credentials, concurrency: int, timeout: float, retries: int):
        # Redirects are not followed, so a key goes to no other host.
        self._client = httpx.Client(
            base_url=url,
            auth=credentials,
            headers={"User-Agent": "elocute"},
            timeout=timeout,
            trust_env=not is_local(url),
        )
        weakref.finalize(self, self._client.close)
        self._secrets, self._timeout, self._retries = credentials.secrets, timeout, retries
        self._slots = threading.Semaphore(concurrency)
        self._lock = threading.Lock()
        self._resume_at = 0.0
        self._outages = 0
        self._stopped: str | None = None

    def post[T](self, path: str, read: Callable[[Reply], T], **request: Any) -> T:
        """What `read` makes of a successful reply. It may raise EngineError, or TryAgain."""
        try:
            with self._slots:
                return self._post_with_retries(path, read, request)
        except EngineError as error:
            reason = redact(str(error)[:2000], self._secrets)[:300]
        # Raised out here, it has no cause attached that could hold a key.
        raise (EngineStopped if self._stopped else EngineError)(reason)

    def _post_with_retries[T](self, path: str, read: Callable[[Reply], T], request: Mapping[str, Any]) -> T:
        attempt = 0
        while True:
            self._wait_for_turn()
            try:
                reply = self._send(path, request)
                self._outages = 0
                return _understood(reply, read)
            except TryAgain as error:
                if self._stopped or attempt == self._retries:
                    self._count_outage(error)
                    raise
            except EngineError as error:
                # A service that has begun to reply says so in the body.
                if not self._stopped and _REFUSED_KEY.search(str(error)):
                    raise self._refusal(str(error)) from None
                raise
            time.sleep(min(FIRST_WAIT * 2**attempt, LONGEST_WAIT) * random.uniform(0.5, 1))
            attempt += 1

    def _wait_for_turn(self) -> None:
        while not self._stopped and (left := self._resume_at - time.monotonic()) > 0:
            time.sleep(left)
        if self._stopped:
            raise EngineError(f"not sent, after an earlier failure: {self._stopped}")

    def _count_outage(self, error: TryAgain) -> None:
        with self._lock:
            self._outages += isinstance(error, _Unavailable)
            if self._outages >= MAX_OUTAGES:
                self._stopped = str(error)

    def _send(self, path: str, request: Mapping[str, Any]) -> Reply:
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with self._client.stream("POST", path, **request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise EngineError(f"the reply is over {MAX_REPLY_BYTES // 2**20} MB")
                    # httpx limits each read, so a reply that trickles in would never time out.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
        except httpx.TimeoutException:
            raise _Unavailable(f"no reply within {self._timeout:g} s") from None
        except httpx.RequestError as error:
            raise _Unavailable(f"the connection to {self._client.base_url.host} failed: {error}") from None
        if not response.is_success:
            raise self._failure(response, body.decode(errors="replace"))
        return Reply(response.headers, bytes(body))

    def _refusal(self, reason: str) -> EngineError:
        self._stopped = f"the key was refused; check it, and that it is for this region or address. {reason}"
        return EngineError(self._stopped)

    def _failure(self, response: httpx.Response, body: str) -> EngineError:
        status = response.status_code
        reason = f"HTTP {status}: {body.strip() or response.reason_phrase}"
        if status in (401, 402, 403) or _REFUSED_KEY.search(f"{response.headers.get('x-amzn-ErrorType')} {body}"):
            return self._refusal(reason)
        # Amazon throttles with status 400.
        if status in (408, 429, 502, 503, 504) or "Throttling" in response.headers.get("x-amzn-ErrorType", ""):
            failure: TryAgain = _Unavailable(reason)
        elif status >= 500:
            failure = TryAgain(reason)
        else:
            return EngineError(reason)
        wait = _retry_after(response.headers)
        if wait > LONGEST_WAIT:
            self._stopped = f"HTTP {status}: unavailable, and asks for a pause of {wait:,.0f} s; run again after that"
            return EngineError(self._stopped)
        # The pause is asked of the client, so it holds for every thread.
        with self._lock:
            self._resume_at = max(self._resume_at, time.monotonic() + wait)
        return failure


def _understood[T](reply: Reply, read: Callable[[Reply], T]) -> T:
    try:
        return read(reply)
    except ValueError, LookupError, TypeError, AttributeError:
        shown = reply.body.decode(errors="replace") or "it is empty"
        raise EngineError(f"the reply is not in the service's format: {shown}") from None


def _retry_after(headers: httpx.Headers) -> float:
    """The pause in seconds, which is given as a number or as a date."""
    value = headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    until, now = _date(value), _date(headers.get("Date", ""))
    # The service's own date is used, because the two clocks may differ.
    return until - (now or time.time()) if until else 0.0


def _date(written: str) -> float | None:
    try:
        parsed = parsedate_to_datetime(written)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    except ValueError, OverflowError:
        return None
