#!/usr/bin/env python
"""Runs one step of a sub-project: `teatime.py OPTIONS LOG -- COMMAND...`.

Output goes to the console behind a label, and to LOG in tab-separated, timed lines.
"""

import argparse
import io
import shlex
import subprocess
import sys
import time
from pathlib import Path

from _therock_utils.filesets import add_finish_options, finish_step
from _therock_utils.steps import hook_command


def relay(command, label, console, log, start):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        for line in child.stdout:
            console.write(f"[{label}] ".encode() + line)
            console.flush()
            log.write(f"{time.time() - start:.1f}\t".encode() + line)
    return child.returncode


def main():
    divider = sys.argv.index("--")
    command = sys.argv[divider + 1 :]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label", required=True)
    parser.add_argument("--interactive", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--log-timestamps", action="store_true", help="always on")
    parser.add_argument("log", type=Path)
    add_finish_options(parser)
    args = parser.parse_args(sys.argv[1:divider])

    start = time.time()
    console = sys.stdout.buffer if args.interactive else io.BytesIO()
    hook = hook_command(":".join(args.log.stem.rsplit("_", 1)))
    args.log.parent.mkdir(parents=True, exist_ok=True)
    with args.log.open("wb", buffering=0) as log:
        log.write(f"BEGIN\t{start}\nEXEC\t{Path.cwd()}\t{shlex.join(command)}\n".encode())
        code = relay(hook, args.label, console, log, start) if hook else 0
        code = code or relay(command, args.label, console, log, start)
        end = time.time()
        log.write(f"END\t{end}\t{end - start}\t{code}\n".encode())

    if args.interactive:
        outcome = f"FAILED WITH CODE {code}" if code else "SUCCEEDED"
        console.write(f"[{args.label} {outcome} in {end - start:.0f} seconds]\n".encode())
    elif code:
        sys.stdout.buffer.write(console.getvalue())
    if not code:
        finish_step(args)
    return code


if __name__ == "__main__":
    sys.exit(main())
