"""Fetches the submodules, and commits TheRock's own patches on top of them."""

from pathlib import Path

from .steps import output_of, run, run_hook

ROOT = Path(__file__).resolve().parents[2]


def fetch(args, projects):
    """Each run puts a submodule back on its recorded commit; an edit in the way stops it."""
    run_hook("fetch")
    listing = output_of("git", "config", "-f", ".gitmodules", "--get-regexp", "path$", cwd=ROOT)
    known = {key.split(".")[1]: path for key, path in map(str.split, listing.splitlines())}
    paths = {name: known[name] for name in projects}
    if not paths:
        return
    if args.update_submodules:
        options = [f"--{name}={value}" for name in ("depth", "jobs") if (value := vars(args)[name])]
        options += [f"--{name}" for name in ("progress", "remote") if vars(args)[name]]
        run("git", "submodule", "update", "--init", *options, "--", *paths.values(), cwd=ROOT)
    run("git", "update-index", "--no-skip-worktree", "--", *paths.values(), cwd=ROOT)
    if args.apply_patches:
        for name, path in paths.items():
            apply_patches(path, sorted((ROOT / "patches" / args.patch_tag / name).glob("*.patch")))


def apply_patches(path, patches):
    if not patches:
        return
    run_hook("fetch-patches")
    identity = ["-c", "user.name=rehearsal", "-c", "user.email=rehearsal@localhost"]
    run("git", *identity, "am", "--whitespace=nowarn", *patches, cwd=ROOT / path)
    run("git", "update-index", "--skip-worktree", "--", path, cwd=ROOT)
