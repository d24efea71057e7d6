"""The recipe that `rock init` writes."""

from collections.abc import Sequence

# The one configuration that is reported to work when built by hand, and the GPUs that it had.
_REPORTED_COMMIT = "e060adb724b23da94b6913296f828fb56c28e196"
_REPORTED_TARGETS = frozenset({"gfx1030", "gfx1032", "gfx1103"})


def starter_recipe(gpus: Sequence[tuple[str, str]], *, pytorch: bool) -> str:
    """`gpus` are pairs of a name and a target."""
    targets = sorted({target for _, target in gpus})
    if set(targets) <= _REPORTED_TARGETS:
        commit, branch = _REPORTED_COMMIT, "release/2.9"
        why = "Reported to work on Windows with an RX 6800 and a 780M."
    else:
        commit, branch = "therock-7.14", "release/2.11"
        why = "A release of TheRock that knows these GPUs."
    lines = [
        *(f"# {' '.join(name.split())}: {target}" for name, target in dict.fromkeys(gpus)),
        "# Check the machine with `rock doctor`, then `rock build` this file. It takes hours.",
        "schema: 1",
        "therock:",
        f"  # {why}",
        f"  commit: {commit}",
        "gpus:",
        "  # Each target adds compile time.",
        f"  families: [{', '.join(targets)}]",
        "# The wheels will work only with this version of Python.",
        'python: "3.12"',
    ]
    if pytorch:
        lines += ["# With torchaudio and torchvision.", "pytorch:", f"  ref: {branch}"]
    return "\n".join([*lines, ""])
