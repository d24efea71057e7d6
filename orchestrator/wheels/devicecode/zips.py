"""Reads any part of a zip's member without unpacking it to memory or to disk."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

from orchestrator.wheels.devicecode.blobs import (
    Blob,
    MalformedError,
    Reader,
    Window,
    check_bounds,
    peek,
    unpack,
)

_PAGE = 64 << 10
_FEWEST_PAGES_BETWEEN_MARKS = 64
_MOST_MARKS = 256
_ENCRYPTED = 1


def zip_members(archive: Blob) -> Iterator[tuple[str, "ZipMember"]]:
    try:
        with zipfile.ZipFile(cast("IO[bytes]", Reader(archive))) as listing:
            entries = listing.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error) as error:
        raise MalformedError(f"truncated, or not a zip archive ({error})") from None
    # Members that share their bytes are how a small zip unpacks to terabytes.
    if sum(entry.compress_size for entry in entries) > archive.size:
        raise MalformedError("its members overlap or run past its end")
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        if not name.endswith("/"):
            yield name, ZipMember(archive, entry)


@dataclass
class _Cursor:
    """A place in a deflate stream, from which reading can go on."""

    inflater: Any
    packed_offset: int = 0
    page: int = 0

    def copy(self) -> "_Cursor":
        return _Cursor(self.inflater.copy(), self.packed_offset, self.page)


class ZipMember:
    """An ELF file's table is at its end. Marks on the way there make going back cheap."""

    def __init__(self, archive: Blob, entry: zipfile.ZipInfo) -> None:
        name = entry.filename
        self._is_stored = entry.compress_type == zipfile.ZIP_STORED
        is_known = self._is_stored or entry.compress_type == zipfile.ZIP_DEFLATED
        if entry.flag_bits & _ENCRYPTED or not is_known:
            raise MalformedError(f"{name} is encrypted, or compressed in a way that no wheel is")
        magic, name_length, extra_length = unpack("<4s22xHH", archive, entry.header_offset)
        if magic != b"PK\3\4":
            raise MalformedError(f"{name} is not where the zip's directory says")
        start = entry.header_offset + 30 + name_length + extra_length
        self.size = entry.file_size
        self._packed = Window(archive, start, entry.compress_size, name)
        self._wanted_crc = entry.CRC
        self._crc = 0
        self._pages_checked = 0
        self._cursor = _Cursor(zlib.decompressobj(-zlib.MAX_WBITS))
        self._marks = [self._cursor.copy()]
        self._mark_spacing = max(_FEWEST_PAGES_BETWEEN_MARKS, self.size // _PAGE // _MOST_MARKS)
        self._latest = (-1, b"")

    def read(self, offset: int, length: int) -> bytes:
        check_bounds(self.size, offset, length)
        pieces = []
        while length:
            number, start = divmod(offset, _PAGE)
            pieces.append(self._page(number)[start : start + length])
            offset += len(pieces[-1])
            length -= len(pieces[-1])
        return b"".join(pieces)

    def check_crc(self) -> None:
        """Reads whatever has not been read yet."""
        while self._pages_checked * _PAGE < self.size:
            self._page(self._pages_checked)
        if self._crc != self._wanted_crc:
            raise MalformedError("its checksum in the zip does not match")

    def _page(self, number: int) -> bytes:
        if self._latest[0] == number:
            return self._latest[1]
        if self._is_stored:
            self._keep(number, self._packed.read(number * _PAGE, self._length_of(number)))
            return self._latest[1]
        mark = self._marks[min(number // self._mark_spacing, len(self._marks) - 1)]
        if not mark.page <= self._cursor.page <= number:
            self._cursor = mark.copy()
        while (page := self._cursor.page) <= number:
            if page == len(self._marks) * self._mark_spacing:
                self._marks.append(self._cursor.copy())
            self._keep(page, self._inflate(self._length_of(page)))
        return self._latest[1]

    def _length_of(self, page: int) -> int:
        return min(_PAGE, self.size - page * _PAGE)

    def _keep(self, number: int, page: bytes) -> None:
        self._latest = (number, page)
        if number == self._pages_checked:
            self._crc = zlib.crc32(page, self._crc)
            self._pages_checked += 1

    def _inflate(self, length: int) -> bytes:
        cursor, plain = self._cursor, b""
        while len(plain) < length:
            packed = peek(self._packed, cursor.packed_offset, _PAGE // 2)
            try:
                piece = cursor.inflater.decompress(packed, length - len(plain))
            except zlib.error as error:
                raise MalformedError(f"its data in the zip is damaged ({error})") from None
            cursor.packed_offset += len(packed) - len(cursor.inflater.unconsumed_tail)
            if not piece and (cursor.inflater.eof or not packed):
                raise MalformedError("truncated: it is shorter than the zip's directory says")
            plain += piece
        cursor.page += 1
        return plain
