"""The recipe that `rock init` writes."""

from collections.abc import Sequence

from orchestrator.recipe.loading import load_recipe
from orchestrator.recipe.locations import shipped_recipes

# The shipped recipe of the newest release, which plans for every GPU in gpus/cards.toml.
_NEWEST = "rx6800-780m-10.0"


def starter_recipe(gpus: Sequence[tuple[str, str]], *, pytorch: bool) -> str:
    """Return the newest release's recipe for `gpus`, which are pairs of a name and a target."""
    newest = load_recipe(str(shipped_recipes()[_NEWEST]))
    targets = sorted({target for _, target in gpus})
    lines = [
        *(f"# {' '.join(name.split())}: {target}" for name, target in dict.fromkeys(gpus)),
        "# Check the machine with `rock doctor`, then `rock build` this file. It takes hours.",
        "schema: 1",
        "therock:",
        "  # The newest release of TheRock that rock knows.",
        f"  commit: {newest.therock.commit}",
        "gpus:",
        "  # Each target adds compile time.",
        f"  families: [{', '.join(targets)}]",
        "components:",
        "  # These need tools that few machines have, and nothing else needs them.",
        f"  disable: [{', '.join(newest.components.disable).lower()}]",
        "# The wheels will work only with this version of Python.",
        f'python: "{newest.python}"',
    ]
    if pytorch and newest.pytorch:
        lines += [
            "# With torchaudio and torchvision.",
            "pytorch:",
            f"  ref: {newest.pytorch.ref}",
            "  # Fast attention kernels, where these GPUs have them.",
            "  flash_attention: auto",
        ]
    return "\n".join([*lines, ""])
