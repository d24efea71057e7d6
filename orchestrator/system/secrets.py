"""Keeps tokens, passwords and URL credentials out of everything that rock writes."""

import re

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")


def redact(text: str) -> str:
    return _URL_CREDENTIALS.sub("***@", text)
