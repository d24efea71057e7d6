"""System tools that tests need. A developer may lack one; CI may not."""

import os
import shutil

import pytest


def missing(what):
    if os.environ.get("ROCK_TEST_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{what} is required here, and is missing")
    pytest.skip(f"{what} is not installed")


def require(name):
    return shutil.which(name) or missing(name)
