#!/usr/bin/env python3
"""The miniature's compiler driver: C in, a shared library with real AMDGPU code out.

The clang and lld inside the ziglang wheel do the compiling. That has no offload bundler, so this
script writes the bundle. Intermediate files go in the current folder.
"""

import argparse
import os
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
WINDOWS = sys.platform == "win32"
ZIG = "zig.exe" if WINDOWS else "zig"
HOST = "x86_64-pc-windows-msvc" if WINDOWS else f"{os.uname().machine}-unknown-linux-gnu"
PAGE = 4096

# The spare section is room for the marker that takes the bundle's place when it is split off.
EMBEDDING = """\
#ifdef _WIN32
#define IN(elf, pe) __attribute__((used, section(pe)))
#else
#define IN(elf, pe) __attribute__((used, section(elf)))
#endif
IN(".hip_fatbin", ".hip_fat") _Alignas(4096) static const unsigned char bundle[] = {%s};
IN(".hipFatBinSegment", ".hipFatB") static const struct {
  unsigned magic, version;
  const void *bundle, *index;
} wrapper = {0x48495046, 1, bundle, 0};
IN(".rocm_spare_ref", ".sparerf") static const char spare[256] = "room for a marker";
"""


def find_zig():
    """No path is stored in the SDK, so that its bytes are the same wherever it was built."""
    for candidate in zig_candidates():
        if Path(candidate).is_file():
            return str(candidate)
    sys.exit("hipcc: no compiler found. Install ziglang, or set MINIATURE_ZIG to its zig program.")


def zig_candidates():
    yield os.environ.get("MINIATURE_ZIG", "")
    for note in (folder / ".zig-path" for folder in HERE.parents):
        if note.is_file():
            yield note.read_text(encoding="utf-8")
    for folder in sys.path:
        yield Path(folder, "ziglang", ZIG)
    for folder in os.get_exec_path():
        packages = "Lib/site-packages" if WINDOWS else "lib/python*/site-packages"
        yield from Path(folder).parent.glob(f"{packages}/ziglang/{ZIG}")


def run(*argv):
    if code := subprocess.call([str(argument) for argument in argv]):
        sys.exit(code if code > 0 else f"hipcc: {argv[0]} was ended by signal {-code}")


def compile_c(args, source, output, *flags):
    common = ["-O2", "-ffreestanding", "-nostdinc", f"-I{HERE.parent / 'include'}"]
    common += [f"-D{define}" for define in args.define]
    run(*args.launcher, args.zig, "clang", *common, *flags, "-c", source, "-o", output)


def compile_host(args, source, output, *flags):
    position = [] if WINDOWS else ["-fPIC"]
    compile_c(args, source, output, f"--target={HOST}", "-fno-stack-protector", *position, *flags)


def code_object(args, name, target):
    stem = f"{name}-{target}"
    device = ["--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-nogpulib"]
    compile_c(args, args.kernels, f"{stem}.o", *device)
    run(args.zig, "ld.lld", "--threads=1", "-shared", f"{stem}.o", "-o", f"{stem}.co")
    return Path(f"{stem}.co").read_bytes()


def offload_bundle(code_objects):
    entries = {f"host-{HOST}-": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{gfx}": code for gfx, code in code_objects.items()}
    table = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    body = b""
    for name, code in entries.items():
        body += bytes(-len(body) % PAGE)
        table += struct.pack("<QQQ", PAGE + len(body), len(code), len(name)) + name.encode()
        body += code
    return table.ljust(PAGE, b"\0") + body


def build_library(args):
    name = args.output.name.removeprefix("lib").split(".")[0]
    targets = sorted(set(filter(None, args.offload_arch.split(",")))) if args.kernels else []
    if targets:
        bundle = offload_bundle({gfx: code_object(args, name, gfx) for gfx in targets})
        embedding = Path(f"{name}-bundle.c")
        embedding.write_text(EMBEDDING % ",".join(map(str, bundle)))
        compile_host(args, embedding, f"{name}.o", "-include", args.source)
    else:
        compile_host(args, args.source, f"{name}.o")
    objects = [f"{name}.o", *args.objects]
    if WINDOWS:
        options = ["/dll", "/noentry", "/nodefaultlib", "/Brepro", f"/out:{args.output}"]
        run(args.zig, "lld-link", *options, *objects)
    else:
        options = ["--threads=1", "-shared", "-s", "-soname", args.output.name, "-o", args.output]
        run(args.zig, "ld.lld", *options, *objects)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="host code")
    parser.add_argument("objects", nargs="*", help="more objects to link")
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("-c", dest="link", action="store_false", help="make an object only")
    parser.add_argument("-D", dest="define", action="append", default=[])
    parser.add_argument("--kernels", help="device code")
    parser.add_argument("--offload-arch", default="", help="GPU targets, joined by commas")
    parser.add_argument("--launcher", action="append", default=[], help="a word to put first")
    parser.add_argument("--step", help="the name that MINIATURE_HOOK is given")
    parser.add_argument("--zig")
    args = parser.parse_args()
    if args.step and os.environ.get("MINIATURE_HOOK"):
        run(sys.executable, os.environ["MINIATURE_HOOK"], args.step)
    args.zig = args.zig or find_zig()
    if args.link:
        build_library(args)
    else:
        compile_host(args, args.source, args.output)


if __name__ == "__main__":
    main()
