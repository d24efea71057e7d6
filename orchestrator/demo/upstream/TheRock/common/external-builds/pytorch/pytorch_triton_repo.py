#!/usr/bin/env python
"""Checks out the stand-in triton, by default at the commit that torch pins."""

import argparse
import json
from pathlib import Path

import checkouts
import repo_management
from script_support import HERE


def get_triton_pin(torch_dir):
    return (torch_dir / ".ci" / "docker" / "ci_commit_pins" / "triton.txt").read_text().strip()


def write_build_env(folder):
    build_env = {"TRITON_WHEEL_NAME": "pytorch-triton-rocm"}
    (folder / "build_env.json").write_text(json.dumps(build_env))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    checkout = parser.add_subparsers(required=True, dest="command").add_parser("checkout")
    checkout.add_argument("--checkout-dir", type=Path, default=HERE / "triton")
    checkout.add_argument("--torch-dir", type=Path, default=HERE / "pytorch")
    checkout.add_argument("--gitrepo-origin", default="demo:triton")
    checkout.add_argument("--repo-hashtag")
    repo_management.add_checkout_options(checkout)
    args = parser.parse_args()
    if not args.torch_dir.exists():
        raise ValueError(f"Could not find torch dir: {args.torch_dir}")
    args.repo_hashtag = args.repo_hashtag or get_triton_pin(args.torch_dir)
    checkouts.check_out(args, "triton-checkout", write_build_env)


if __name__ == "__main__":
    main()
