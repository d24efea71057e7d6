"""Keeps tokens, passwords and URL credentials out of everything that rock writes."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from orchestrator.system.substrings import finder

_MASK = b"***"
_LONGEST_SECRET = 16 * 1024
_LONGEST_HELD_LINE = 64 * 1024
_SHORTEST_VALUE = 6  # A shorter one would turn up in ordinary output.


class _Rule(NamedTuple):
    """`pattern` is tried only on text that holds one of `clues`. No match spans two lines."""

    clues: tuple[bytes, ...]
    pattern: bytes
    replacement: bytes | Callable[[re.Match[bytes]], bytes] = _MASK


def _token(prefix: bytes, rest: bytes, clues: tuple[bytes, ...] = ()) -> _Rule:
    # The look back comes second: a pattern that starts with a literal is searched for faster.
    return _Rule(clues or (prefix,), b"%s(?<![A-Za-z0-9_]%s)%s" % (prefix, prefix, rest))


def _hide_parameters(query: re.Match[bytes]) -> bytes:
    name = rb"[\w.-]{0,40}(?:token|secret|password|passwd|signature|credential|api[_-]?key)"
    return re.sub(rb"(?i)([?&;](?:%s|sig|key|auth|jwt|pwd)=)[^&#]+" % name, rb"\1***", query[0])


_SHAPES = (
    _Rule(
        (b"@",),
        rb"://(?!git@)(?:[^/\s\"\\?#]{1,4096}"
        # DOMAIN\user, or a password that should have been escaped; not a port or a drive.
        rb"|[\w.%+\\-]{2,256}:(?![0-9]+[/?#])[^\s\"@]{1,256}(?:@[^/\s\"]{0,256})?)@",
        b"://***@",
    ),
    _Rule(
        (b"roxy", b"ROXY"),
        rb"(?i)(proxy(?:[=:] ?| )['\"]?)[^\s\"'\\/:@]{1,256}:[^\s\"\\/]{1,256}@",
        rb"\1***@",
    ),
    _Rule((b"?",), rb"\?[\w.%-]{1,80}=[^\s\"'\\<>)]+", _hide_parameters),
    _Rule(
        (b"uthorization", b"UTHORIZATION"),
        rb"(?i)(authorization['\"]?: ?['\"]?(?:basic|bearer|token|negotiate|ntlm) )[\w.~+/=-]+",
        rb"\1***",
    ),
    _Rule((b"Bearer ",), rb"Bearer [\w.~+/=-]{20,}", b"Bearer ***"),
    _Rule((b"--password", b"--token"), rb"(--(?:password|token)=)[^\s\"'\\]+", rb"\1***"),
    _Rule(
        (b"TOKEN=", b"SECRET=", b"PASSWORD=", b"_KEY="),
        rb"((?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY)=)(?![/$<])[^\s\"'\\]{8,}",
        rb"\1***",
    ),
    _token(b"gh", rb"[pousr]_[A-Za-z0-9]{20,}", (b"ghp_", b"gho_", b"ghu_", b"ghs_", b"ghr_")),
    _token(b"github_pat_", rb"\w{20,}"),
    _token(b"glpat-", rb"[\w-]{20,}"),
    _token(b"hf_", rb"[A-Za-z0-9]{30,}"),
    _token(b"npm_", rb"[A-Za-z0-9]{30,}"),
    _token(b"pypi-Ag", rb"[\w-]{30,}"),
    _token(b"xox", rb"[abprs]-[A-Za-z0-9-]{20,}"),
    _token(b"AIza", rb"[\w-]{35}"),
    _token(b"AKIA", rb"[A-Z0-9]{16}\b"),
    _token(b"ASIA", rb"[A-Z0-9]{16}\b"),
    _token(b"eyJ", rb"[\w-]{10,4096}\.eyJ[\w-]{10,}\.[\w-]*"),
)

_SECRET_NAME = (
    r"(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?(?:_|$)"
    r"|(?:^|_)(?:KEY|PAT|PASS|AUTH)$|_PWD$"
)
_POINTER_NAME = r"_(?:FILE|PATH|DIR|SOCK|URL|URI|ID|NAME|TYPE|HELPER|PROVIDER|STORE|BACKEND)$"
_SWITCHES = frozenset({"enabled", "disabled", "default", "required", "optional"})


def _secrets_in(name: str, value: str) -> Iterator[str]:
    name = name.upper()
    if re.search(_SECRET_NAME, name) and not re.search(_POINTER_NAME, name):
        is_path = os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117
        if not is_path and value.lower() not in _SWITCHES:
            yield from (line.strip() for line in value.splitlines())
    scheme = "(?:^|://)" if name.endswith("PROXY") else "://"
    if "@" in value and (login := re.search(scheme + r"([^\s:/@]+:(?!//)([^\s/]+))@", value)):
        from urllib.parse import unquote

        yield from (login[1], login[2], unquote(login[2]))


@functools.lru_cache(maxsize=8)
def _rules_for(variables: tuple[tuple[str, str], ...]) -> tuple[_Rule, ...]:
    values = {
        os.fsencode(secret)
        for name, value in variables
        for secret in _secrets_in(name, value)
        if len(secret) >= _SHORTEST_VALUE and secret.isprintable()
    }
    # Longest first, since one may hold another; and before the shapes, which could cut one in two.
    known = sorted(values, key=lambda value: (-len(value), value))
    return (*(_Rule((value,), re.escape(value)) for value in known), *_SHAPES)


class Redactor:
    """Knows the secrets in rock's own variables and in `env`. `feed` takes a stream in pieces."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        self._rules = _rules_for((*os.environ.items(), *(env or {}).items()))
        self._held = b""

    def text(self, text: str) -> str:
        return self.block(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def block(self, block: bytes) -> bytes:
        for rule in self._suspects(block):
            block = re.sub(rule.pattern, rule.replacement, block)
        return block

    def feed(self, chunk: bytes) -> bytes:
        """What is safe to pass on. An unfinished line is held back: it may end in half a secret."""
        data = self._held + chunk
        cut = data.rfind(b"\n") + 1
        cut = data.rfind(b"\r", cut) + 1 or cut
        if len(data) - cut > _LONGEST_HELD_LINE:
            cut = self._cut_between_secrets(data)
        self._held = data[cut:]
        return self.block(data[:cut])

    def flush(self) -> bytes:
        rest, self._held = self._held, b""
        return self.block(rest)

    def _suspects(self, block: bytes) -> list[_Rule]:
        holds = finder(block)
        return [rule for rule in self._rules if any(map(holds, rule.clues))]

    def _cut_between_secrets(self, data: bytes) -> int:
        tail = data[-2 * _LONGEST_SECRET :]
        spans = [
            match.span()
            for rule in self._suspects(tail)
            for match in re.finditer(rule.pattern, tail)
        ]
        cut = _LONGEST_SECRET
        for start, end in sorted(spans, reverse=True):
            if start < cut < end:
                cut = start
        return len(data) - len(tail) + cut


def redact(text: str, env: Mapping[str, str] | None = None) -> str:
    return Redactor(env).text(text)


def redact_bytes(block: bytes, env: Mapping[str, str] | None = None) -> bytes:
    return Redactor(env).block(block)
