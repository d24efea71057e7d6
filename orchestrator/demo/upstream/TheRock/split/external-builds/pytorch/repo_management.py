"""The options that every checkout script has."""

import argparse


def add_checkout_options(parser):
    parser.add_argument("--depth", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--hipify", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument("--commit-hipify", default=True, action=argparse.BooleanOptionalAction)
    # The stand-ins have no submodules.
    parser.add_argument("--submodules", default=True, action=argparse.BooleanOptionalAction)
