"""Writes a wheel whose bytes depend only on its content."""

import base64
import hashlib
import re
import sysconfig
import zipfile

PLATFORM = re.sub(r"[-.]", "_", sysconfig.get_platform())


def metadata(name, version, requires=()):
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Summary: A rehearsal: rock's stand-in for {name}, which computes nothing"]
    return "\n".join([*lines, *(f"Requires-Dist: {each}" for each in requires), ""])


def write_wheel(folder, name, version, files, *, python="py3-none", requires=(), compress=True):
    """`files` maps paths in the wheel to their content."""
    stem = f"{re.sub(r'[-_.]+', '_', name).lower()}-{version.replace('-', '_')}"
    tag, info = f"{python}-{PLATFORM}", f"{stem}.dist-info"
    about = f"Wheel-Version: 1.0\nGenerator: rehearsal\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = dict(sorted(files.items()))
    files[f"{info}/METADATA"] = metadata(name, version, requires).encode()
    files[f"{info}/WHEEL"] = about.encode()
    record = [f"{path},sha256={digest(content)},{len(content)}" for path, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()

    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            member = zipfile.ZipInfo(path)
            member.create_system = 3
            member.external_attr = (0o100000 | mode_of(content)) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED if compress else None)
    return wheel


def mode_of(content):
    return 0o755 if content.startswith((b"#!", b"\x7fELF")) else 0o644


def digest(content):
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
