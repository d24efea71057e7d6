"""Checks out one of PyTorch's repositories, and commits what hipify changes in it."""

import sys
from pathlib import Path

from script_support import THEROCK_DIR, output_of, run, run_hook


def reachable(origin):
    """git would take `demo:audio` for an SSH address. It lies beside TheRock's own origin."""
    if not origin.startswith("demo:"):
        return origin
    ours = output_of("git", "config", "remote.origin.url", cwd=THEROCK_DIR)
    return Path(ours).with_name(origin.removeprefix("demo:"))


def run_hipify(folder):
    script = folder / "tools" / "amd_build" / "build_amd.py"
    if script.exists():
        run(sys.executable, script, cwd=folder)


def check_out(args, step, hipify=run_hipify):
    """Each run fetches again, so a branch may have moved."""
    run_hook(step)
    folder, origin = args.checkout_dir.resolve(), reachable(args.gitrepo_origin)
    if (folder / ".git").exists():
        run("git", "remote", "set-url", "origin", origin, cwd=folder)
    else:
        folder.mkdir(parents=True, exist_ok=True)
        run("git", "init", "--initial-branch=main", cwd=folder)
        run("git", "remote", "add", "origin", origin, cwd=folder)
    options = [f"--{name}={value}" for name in ("depth", "jobs") if (value := vars(args)[name])]
    run("git", "fetch", *options, "origin", args.repo_hashtag, cwd=folder)
    run("git", "-c", "advice.detachedHead=false", "checkout", "FETCH_HEAD", cwd=folder)
    run("git", "tag", "-f", "--no-sign", "THEROCK_UPSTREAM_DIFFBASE", cwd=folder)
    if args.hipify:
        hipify(folder)
        if args.commit_hipify and output_of("git", "status", "--porcelain", cwd=folder):
            run("git", "add", "-A", cwd=folder)
            # No identity is supplied, so this fails where git has none.
            run("git", "commit", "--no-gpg-sign", "-m", "Hipify", cwd=folder)
            run("git", "tag", "-f", "--no-sign", "THEROCK_HIPIFY_DIFFBASE", cwd=folder)


def use_related_commit(args, project, origin, ref):
    """Fills in the origin and ref that were not given: from torch's list, or these defaults."""
    path = args.torch_dir / "related_commits"
    rows = [line.split("|") for line in path.read_text().splitlines()] if path.exists() else []
    related = [row for row in rows if row[0] == "centos" and row[2] == project]
    if related:
        ref, origin = related[0][4:]
    elif args.require_related_commit:
        raise ValueError(f"Could not find {project} in '{path}'")
    args.gitrepo_origin = args.gitrepo_origin or origin
    args.repo_hashtag = args.repo_hashtag or ref
