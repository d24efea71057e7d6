"""git's binary patches: a whole file or a delta, deflated and written in base 85."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_MAX_BYTES = 256 * 2**20


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class BinaryChange:
    data: bytes
    is_delta: bool

    def applied_to(self, old: bytes) -> bytes | None:
        try:
            return b"".join(_delta_pieces(old, self.data)) if self.is_delta else self.data
        except ValueError:
            return None


def read_binary_block(header: bytes, lines: Sequence[bytes]) -> BinaryChange:
    """Raises ValueError for damaged data."""
    import base64
    import zlib

    kind = re.fullmatch(rb"(literal|delta) (\d+)", header)
    if not kind or int(kind[2]) > _MAX_BYTES:
        raise ValueError(header)
    # A line's first letter counts its bytes: A to Z, then a to z.
    packed = b"".join(
        base64.b85decode(line[1:])[: line[0] - (64 if line[0] <= 90 else 70)] for line in lines
    )
    try:
        data = zlib.decompressobj().decompress(packed, int(kind[2]) + 1)
    except zlib.error as error:
        raise ValueError(error) from None
    if len(data) != int(kind[2]):
        raise ValueError(header)
    return BinaryChange(data, is_delta=kind[1] == b"delta")


def _delta_pieces(old: bytes, delta: bytes) -> Iterator[bytes]:
    sizes = re.match(rb"([\x80-\xff]*[\x00-\x7f]){2}", delta)
    at, total = sizes.end() if sizes else len(delta), 0
    while at < len(delta):
        command, at = delta[at], at + 1
        if command < 0x80:
            piece, at = delta[at : at + command], at + command
        else:
            # Its low seven bits say which bytes follow, of a 4-byte offset and a 3-byte length.
            number = 0
            for bit in range(7):
                if command >> bit & 1:
                    number, at = number | int.from_bytes(delta[at : at + 1]) << 8 * bit, at + 1
            start, length = number & 0xFFFFFFFF, number >> 32 or 0x10000
            piece = old[start : start + length]
        total += len(piece)
        if total > _MAX_BYTES:
            raise ValueError(total)
        yield piece
