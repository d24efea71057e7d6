"""Turns a file, as editors and shells save it, into the text that its author saw."""

import codecs
from pathlib import Path

from orchestrator.errors import Position, Problem, RecipeError

MAX_BYTES = 1_000_000
UNDECODABLE = "\ufffd"

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What pasting from a web page or a chat brings along.
_INVISIBLE = str.maketrans(
    dict.fromkeys("\u00a0\u2007\u202f\u3000", " ") | dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060")
)


def refusal(position: Position, message: str, hint: str = "") -> RecipeError:
    return RecipeError([Problem(position, message, hint)])


def wide_encoding(raw: bytes) -> str | None:
    """The UTF-16 or UTF-32 flavour of `raw`, as Windows PowerShell writes; otherwise None."""
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    zeros = [byte == 0 for byte in raw[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None


def read_text(path: Path, label: str) -> str:
    """Bytes of an old code page become UNDECODABLE, which is harmless in a comment."""
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise refusal(
            Position(label), f"cannot read the file: {error.strerror}", "Check its permissions."
        ) from None
    if len(raw) > MAX_BYTES:
        raise refusal(
            Position(label),
            "the file is too large: the limit is 1 MB",
            "Check that this is the file you meant.",
        )
    text = raw.decode(wide_encoding(raw) or "utf-8", errors="replace")
    if "\0" in text:
        raise refusal(
            Position(label),
            "this is not a text file, or it mixes two encodings",
            "Save it as plain text in UTF-8. (PowerShell's >> appends UTF-16 to any file.)",
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a").translate(_INVISIBLE)
