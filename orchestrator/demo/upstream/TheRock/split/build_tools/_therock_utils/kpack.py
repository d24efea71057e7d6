"""Takes device code out of a library, and writes it to a kpack archive."""

import struct

BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
SPARE_CONTENT = b"room for a marker"
SPARE_SIZE = 256
HEADER_SIZE = 64
ZSTD_BLOCK = 128 * 1024


def message_pack(value):
    if isinstance(value, int):
        return struct.pack(">BI", 0xCE, value)
    if isinstance(value, str):
        return struct.pack(">BH", 0xDA, len(value.encode())) + value.encode()
    if isinstance(value, list):
        return struct.pack(">BH", 0xDC, len(value)) + b"".join(map(message_pack, value))
    pairs = (message_pack(key) + message_pack(item) for key, item in value.items())
    return struct.pack(">BH", 0xDE, len(value)) + b"".join(pairs)


def zstd_frame(content):
    """A valid frame of stored blocks, which needs no compressor."""
    frame = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(content))
    for start in range(0, len(content), ZSTD_BLOCK):
        block = content[start : start + ZSTD_BLOCK]
        is_last = start + ZSTD_BLOCK >= len(content)
        frame += (len(block) << 3 | is_last).to_bytes(3, "little") + block
    return frame


def split_library(content, kernel_name, search_path):
    """The library with a marker and a zeroed bundle, and its code objects by GPU."""
    start = content.index(BUNDLE_MAGIC)
    (count,) = struct.unpack_from("<Q", content, start + len(BUNDLE_MAGIC))
    position, length, code_objects = start + len(BUNDLE_MAGIC) + 8, 0, {}
    for _ in range(count):
        offset, size, name_size = struct.unpack_from("<QQQ", content, position)
        position += 24 + name_size
        length = max(length, offset + size)
        if size:
            gfx = content[position - name_size : position].decode().rpartition("--")[2]
            code_objects[gfx] = content[start + offset : start + offset + size]
    host = bytearray(content)
    host[start : start + length] = bytes(length)
    host = host.replace(struct.pack("<II", 0x48495046, 1), b"HIPK" + struct.pack("<I", 1))
    marker = message_pack({"kpack_search_paths": [search_path], "kernel_name": kernel_name})
    return with_marker(host, marker), code_objects


def with_marker(host, marker):
    """Fills, shortens and renames the spare section that the compiler driver leaves."""
    if len(marker) > SPARE_SIZE:
        raise ValueError("the marker does not fit the spare section")
    spare = host.index(SPARE_CONTENT)
    host[spare : spare + len(marker)] = marker
    if host.startswith(b"MZ"):
        old, new = (b".sparerf", SPARE_SIZE), (b".kpackrf", len(marker))
        return bytes(host.replace(struct.pack("<8sI", *old), struct.pack("<8sI", *new)))
    old, new = (spare, SPARE_SIZE), (spare, len(marker))
    host = host.replace(struct.pack("<QQ", *old), struct.pack("<QQ", *new))
    return bytes(host.replace(b".rocm_spare_ref", b".rocm_kpack_ref"))


def archive(group, gfx, kernels):
    """`kernels` maps a library's kernel name to its code object for `gfx`."""
    frames = [zstd_frame(code) for code in kernels.values()]
    data = struct.pack("<I", len(frames))
    data += b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)
    table = {
        "format_version": 1,
        "group_name": group,
        "gfx_arch_family": gfx,
        "gfx_arches": [gfx],
        "compression_scheme": "zstd-per-kernel",
        "zstd_offset": HEADER_SIZE,
        "zstd_size": len(data),
        "toc": {
            f"{name}#0": {gfx: {"type": "hsaco", "ordinal": ordinal, "original_size": len(code)}}
            for ordinal, (name, code) in enumerate(kernels.items())
        },
    }
    header = struct.pack("<4sIQ", b"KPAK", 1, HEADER_SIZE + len(data))
    return header.ljust(HEADER_SIZE, b"\0") + data + message_pack(table)
