"""What upstream's PyTorch scripts offer at a commit."""

from pathlib import Path

from orchestrator.errors import Problem
from orchestrator.recipe.model import PyTorch, Recipe
from orchestrator.system.digests import digest_of
from orchestrator.system.host import Host
from orchestrator.therock.scripts import Script
from orchestrator.therock.tree import Tree

FOLDER = "external-builds/pytorch"
BUILDER = f"{FOLDER}/build_prod_wheels.py"

# AOTriton's GPUs, for commits whose build script does not list them.
_FLASH_ATTENTION_GPUS = ("gfx90a", "gfx942", "gfx950", "gfx11", "gfx12")


def checkout_script(tree: Tree, project: str) -> Script:
    return Script(tree, f"{FOLDER}/pytorch_{project}_repo.py", (f"{FOLDER}/repo_management.py",))


def checkout_digest(tree: Tree) -> str:
    """Changes when upstream would prepare the same PyTorch commit differently."""
    paths = [
        path
        for path in tree.paths
        if path.startswith(FOLDER)
        and (path.endswith(("_repo.py", "/repo_management.py")) or "/patches/" in path)
    ]
    return digest_of({path: tree.read(path) for path in paths})


def companion_source(
    tree: Tree, pytorch: PyTorch, project: str, *, related: bool
) -> tuple[str | None, str | None]:
    """The repository and ref of `audio` or `vision`. None leaves it to the commit torch names."""
    repo, ref = getattr(pytorch, f"{project}_repo"), getattr(pytorch, f"{project}_ref")
    if ref is None and related:
        return repo, None
    script = checkout_script(tree, project)
    return (
        repo or next(iter(script.constant("DEFAULT_ORIGIN")), None),
        ref or next(iter(script.constant("DEFAULT_HASHTAG")), None),
    )


def names_related_commit(tree: Tree, related_commits: str, project: str) -> bool:
    """Whether the checkout script will find its project in torch's `related_commits` file."""
    system = checkout_script(tree, project).keyword("os")
    rows = [line.split("|") for line in related_commits.splitlines()]
    return any(
        len(row) == 6 and row[2] == f"torch{project}" and system in (None, row[0]) for row in rows
    )


def builds_triton(pytorch: PyTorch, host: Host) -> bool:
    return pytorch.triton and host == "linux"


def flash_attention_flags(builder: Script, host: Host, wanted: bool) -> list[str | Path]:
    """Always explicit, because upstream's default differs between commits and systems."""
    name = "enable-pytorch-flash-attention"
    if f"--{name}-{host}" in builder.flags:
        name += f"-{host}"
    return builder.required(f"--{name}") if wanted else builder.optional(f"--no-{name}")


def review_flash_attention(
    recipe: Recipe, tree: Tree, host: Host, targets: tuple[str, ...]
) -> tuple[list[Problem], list[str]]:
    """Problems and warnings."""
    if recipe.pytorch is None or not recipe.pytorch.flash_attention:
        return [], []
    position = recipe.position("pytorch.flash_attention")
    if host == "linux" and not recipe.pytorch.triton:
        hint = "Remove `triton: false`, or set pytorch.flash_attention to false."
        return [Problem(position, "on Linux, flash attention needs triton", hint)], []
    builder = Script(tree, BUILDER)
    declared = builder.constant("AOTRITON_SUPPORTED_ARCH_PREFIXES")
    blockers = builder.constant("AOTRITON_UNSUPPORTED_ARCHS")
    lacking = [
        target
        for target in targets
        if not target.startswith(declared or _FLASH_ATTENTION_GPUS) or target.startswith(blockers)
    ]
    names = ", ".join(lacking)
    if len(lacking) == len(targets):
        message = f"flash attention has no kernels for {names} at {tree.label}"
        return [Problem(position, message, "Set pytorch.flash_attention to false.")], []
    if not lacking:
        return [], []
    if declared:
        return [], [f"flash attention will have no kernels for {names}"]
    return [], [
        f"flash attention does not support {names}, and {tree.label} cannot build it for only "
        "some GPUs: upstream will turn it off for all of them, or fail in the torch stage"
    ]
