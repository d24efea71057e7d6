"""Run by the miniature before each of its steps. It records the step, and acts out a fault."""

import json
import os
import sys
import time
from pathlib import Path


def claim_turn(fault, times):
    for turn in range(times):
        try:
            fault.with_suffix(f".{turn}").touch(exist_ok=False)
        except FileExistsError:
            continue
        return True
    return False


folder, step = Path(os.environ["HOOK_FOLDER"]), sys.argv[1]
with (folder / "steps").open("a") as steps:
    steps.write(step + "\n")
for fault in sorted(folder.glob("fault-*.json")):
    wanted = json.loads(fault.read_text())
    if wanted["step"] == step and claim_turn(fault, wanted["times"]):
        (folder / "reached").touch()
        exec(wanted["code"], {"os": os, "sys": sys, "time": time, "Path": Path})
