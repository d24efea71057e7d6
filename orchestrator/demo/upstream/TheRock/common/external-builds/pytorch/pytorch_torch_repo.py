#!/usr/bin/env python
"""Checks out the stand-in torch."""

import argparse
from pathlib import Path

import checkouts
import repo_management
from script_support import HERE

DEFAULT_ORIGIN = "demo:pytorch"
DEFAULT_HASHTAG = "nightly"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    checkout = parser.add_subparsers(required=True, dest="command").add_parser("checkout")
    checkout.add_argument("--checkout-dir", type=Path, default=HERE / "pytorch")
    checkout.add_argument("--gitrepo-origin", default=DEFAULT_ORIGIN)
    checkout.add_argument("--repo-hashtag", default=DEFAULT_HASHTAG)
    repo_management.add_checkout_options(checkout)
    checkouts.check_out(parser.parse_args(), "torch-checkout")


if __name__ == "__main__":
    main()
