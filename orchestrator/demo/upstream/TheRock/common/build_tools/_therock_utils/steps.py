"""Starts commands, and the script in MINIATURE_HOOK with which tests fail, stall or count steps."""

import os
import shlex
import subprocess
import sys


def hook_command(step):
    script = os.environ.get("MINIATURE_HOOK")
    return [sys.executable, script, step] if script else None


def run_hook(step):
    sys.stdout.flush()
    if (command := hook_command(step)) and (code := subprocess.call(command)):
        sys.exit(code if code > 0 else 1)


def run(*argv, cwd, env=None):
    argv = [str(argument) for argument in argv]
    print(f"++ Exec [{cwd}]$ {shlex.join(argv)}", flush=True)
    subprocess.check_call(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL)


def output_of(*argv, cwd):
    output = subprocess.check_output([str(argument) for argument in argv], cwd=cwd)
    return os.fsdecode(output).strip()
