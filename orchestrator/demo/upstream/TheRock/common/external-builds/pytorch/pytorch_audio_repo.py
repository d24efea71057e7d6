#!/usr/bin/env python
"""Checks out the stand-in torchaudio, by default at the commit that torch names."""

import argparse
from pathlib import Path

import checkouts
import repo_management
from script_support import HERE

DEFAULT_ORIGIN = "demo:audio"
DEFAULT_HASHTAG = "nightly"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    checkout = parser.add_subparsers(required=True, dest="command").add_parser("checkout")
    checkout.add_argument("--checkout-dir", type=Path, default=HERE / "pytorch_audio")
    checkout.add_argument("--torch-dir", type=Path, default=HERE / "pytorch")
    checkout.add_argument("--gitrepo-origin")
    checkout.add_argument("--repo-hashtag")
    checkout.add_argument("--require-related-commit", action=argparse.BooleanOptionalAction)
    repo_management.add_checkout_options(checkout)
    args = parser.parse_args()
    checkouts.use_related_commit(args, "torchaudio", DEFAULT_ORIGIN, DEFAULT_HASHTAG)
    checkouts.check_out(args, "torchaudio-checkout")


if __name__ == "__main__":
    main()
