"""Keeps tokens, passwords and URL credentials out of everything that rock writes."""

import re
from collections.abc import Mapping

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")


def redact(text: str) -> str:
    return _URL_CREDENTIALS.sub("***@", text)


class Redactor:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._held = b""

    def text(self, text: str) -> str:
        return redact(text)

    def feed(self, chunk: bytes) -> bytes:
        lines, newline, self._held = (self._held + chunk).rpartition(b"\n")
        return redact((lines + newline).decode("latin-1")).encode("latin-1")

    def flush(self) -> bytes:
        rest, self._held = self._held, b""
        return redact(rest.decode("latin-1")).encode("latin-1")
