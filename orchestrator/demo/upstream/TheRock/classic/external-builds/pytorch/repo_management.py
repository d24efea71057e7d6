"""The options that every checkout script has."""

import argparse


def add_checkout_options(parser):
    parser.add_argument("--depth", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--hipify", default=True, action=argparse.BooleanOptionalAction)
    # The miniature has no patch sets, and an unknown one is no error.
    parser.add_argument("--patch", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument("--patch-dir")
    parser.add_argument("--patchset")
    parser.set_defaults(commit_hipify=True)
