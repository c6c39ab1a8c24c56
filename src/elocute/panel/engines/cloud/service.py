"""The options and checks that all services share."""

import os
import re
import threading
from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import httpx

from elocute.errors import InputError
from elocute.panel.engines.base import Engine
from elocute.panel.engines.cloud.keys import read_key
from elocute.panel.engines.cloud.transport import Credentials, Reply, Transport, is_local


@dataclass(kw_only=True, eq=False)
class Service(Engine):
    operational: ClassVar[Collection[str]] = (*Engine.operational, "key_variable")
    usual_key_variable: ClassVar[str]

    url: str | None = None
    key_variable: str | None = None
    concurrency: int = 4
    timeout: float = 60.0
    retries: int = 5

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._transport: Transport | None = None

    @abstractmethod
    def usual_url(self) -> str:
        """Where the service is, unless `url` says otherwise."""

    @abstractmethod
    def credentials(self) -> Credentials: ...

    def key(self) -> str:
        if self.key_variable is None:
            return read_key(self.usual_key_variable)
        # The option is not quoted, in case the key itself was put there.
        return read_key(self.key_variable, shown_as="the environment variable that key_variable names")

    def check(self) -> None:
        """Sends nothing."""
        check_range("concurrency", self.concurrency, 1, 64)
        check_range("timeout", self.timeout, 0.01, 3600)
        check_range("retries", self.retries, 0, 20)
        has_key = self.credentials().secrets
        url = self._address()
        if has_key and url.scheme == "http" and not is_local(url):
            raise InputError("url must start with https://, or the key would travel unencrypted")

    def post[T](self, path: str, read: Callable[[Reply], T], **request: Any) -> T:
        with self._lock:
            if self._transport is None:
                self.check()
                self._transport = Transport(
                    self._address(), self.credentials(), self.concurrency, self.timeout, self.retries
                )
        return self._transport.post(path, read, **request)

    def _address(self) -> httpx.URL:
        # No message quotes the address, which could hold a key.
        try:
            url = httpx.URL(self.usual_url() if self.url is None else self.url)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("url must be an address such as https://example.com")
        if url.userinfo or url.query or url.fragment:
            raise InputError("url is stored with the study, so it may have no password, query or fragment")
        return url


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g} for this engine, not {value:g}")


def find_region(option: str | None, *variables: str) -> str:
    region = option or next(filter(None, map(os.environ.get, variables)), "").strip()
    if not region:
        raise InputError(f"there is no region: give the option region, or set the environment variable {variables[0]}")
    # It becomes part of a host name.
    if not re.fullmatch(r"[A-Za-z0-9-]{1,30}", region):
        raise InputError("region must be the service's code for it, such as us-east-1 or westeurope")
    return region.lower()
