"""The decisions of an exchange, without its waiting: what to send, when to retry, what an event means."""

import ipaddress
import json
import os
import random
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from typing import Any, Generic, TypeVar

import httpx

from .calls import Call, Stream
from .errors import Problem, SearchlightError, Unreachable, read_problem
from .views import Json

T = TypeVar("T")
DEFAULT_URL = "http://127.0.0.1:8080"
PASSING_STATUSES = (429, 502, 503)  # 502 is a proxy's word for a daemon that is restarting
PASSING_FAULTS = (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout)
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0


class Session:
    """The settings of a client, and whether its daemon has ever answered."""

    def __init__(self, url: str | None, api_key: str | None, timeout: float | None, retry_for: float) -> None:
        self.url = _parse_url(url or os.environ.get("SEARCHLIGHT_URL") or DEFAULT_URL)
        self.retry_for = retry_for
        self.has_answered = False
        key = (os.environ.get("SEARCHLIGHT_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("the API key may hold only printable ASCII characters")
        self.http_options: dict[str, Any] = {
            "base_url": self.url,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "timeout": httpx.Timeout(timeout, connect=10, pool=None),
            "trust_env": not _is_loopback(self.url.host),  # text for this machine never goes to a proxy
        }
        if self.url.scheme == "http" and _is_loopback(self.url.host):
            # No certificate will be seen, and loading the trusted ones takes longer than a translation.
            self.http_options["verify"] = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    @property
    def address(self) -> str:
        """The URL without any password in it."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}{self.url.path.rstrip('/')}"

    def read(self, call: Call[T], response: httpx.Response) -> T:
        given = response.headers.get("Content-Type", "")
        if not given.startswith(call.accept):
            raise SearchlightError(f"{self.address} sent {given!r}, not {call.accept}: is it Searchlight?")
        return call.read(response.content)

    @contextmanager
    def naming_faults(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as fault:
            reason = str(fault) or type(fault).__name__
            hint = "" if self.has_answered else "; is `searchlight serve` running there?"
            raise Unreachable(f"no reply from {self.address} ({reason}){hint}") from fault


def build_request(http: httpx.Client | httpx.AsyncClient, call: Call[Any] | Stream[Any]) -> httpx.Request:
    if isinstance(call, Stream):
        fields, accept = call.fields | {"stream": True}, "text/event-stream"
    elif call.fields is None:
        return http.build_request("GET", call.path)
    else:
        fields, accept = call.fields, call.accept
    headers = {"Accept": accept, "Content-Type": "application/json"}
    return http.build_request("POST", call.path, content=encode(fields), headers=headers)


def encode(fields: Json) -> bytes:
    given = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(
        given, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
    ).encode()


class Attempts:
    """Says how long to pause after each failure of one request, or raises. No route changes anything in the
    daemon, so any request can be sent twice."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._deadline: float | None = None
        self._backoff = FIRST_PAUSE

    def after_fault(self, fault: httpx.TransportError) -> float:
        # A daemon that has never answered is more likely absent than restarting.
        if not (self._session.has_answered and isinstance(fault, PASSING_FAULTS)):
            raise fault
        return self._pause(0, fault)

    def after_refusal(self, response: httpx.Response) -> float:
        if response.status_code not in PASSING_STATUSES:
            raise _problem_of(response)
        return self._pause(_retry_after(response), _problem_of(response))

    def _pause(self, least: float, error: Exception) -> float:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._session.retry_for
        pause = least + self._backoff * random.uniform(0.5, 1)  # so that refused callers do not return as one
        self._backoff = min(2 * self._backoff, LONGEST_PAUSE)
        if now + pause > self._deadline:
            raise error
        return pause


class Events(Generic[T]):
    """Turns the lines of a stream into results."""

    def __init__(self, stream: Stream[T], response: httpx.Response) -> None:
        self._read, self._request_id = stream.read, response.headers.get("X-Request-Id")
        self._name, self._data, self._done = "", "", False

    def feed(self, line: str) -> Iterator[T]:
        field, _, value = line.partition(":")
        if field == "event":
            self._name = value.strip()
        elif field == "data":
            self._data += value
        elif not line and self._data:
            event, self._data = json.loads(self._data), ""
            if self._name == "error":
                raise read_problem(event, self._request_id)
            self._done = self._name == "done"
            yield self._read(self._name, event)

    def finish(self) -> None:
        if not self._done:
            raise Unreachable("the stream ended before its last event")


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's arrays and numbers, and ranges."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _parse_url(text: str) -> httpx.URL:
    text = text.strip()
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
    except httpx.InvalidURL as fault:
        raise ValueError(f"the daemon's address is malformed: {fault}") from None
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError(f"the daemon's address must look like {DEFAULT_URL}")
    return url


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _problem_of(response: httpx.Response) -> Problem:
    try:
        body = response.json()
        detail = body["detail"] if "detail" in body else body["error"]  # the second is LibreTranslate's form
    except (ValueError, KeyError, TypeError):  # a proxy's own page
        detail = response.reason_phrase
    return Problem(response.status_code, str(detail), response.headers.get("X-Request-Id"))


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    try:
        return (
            float(value)
            if value.isdecimal()
            else max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
        )
    except ValueError:
        return 0
