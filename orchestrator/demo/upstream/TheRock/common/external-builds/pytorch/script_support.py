"""Gives the scripts here the helpers of build_tools."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
THEROCK_DIR = HERE.parents[1]
sys.path.append(str(THEROCK_DIR / "build_tools"))

from _therock_utils.steps import output_of, run, run_hook  # noqa: E402

__all__ = ["HERE", "THEROCK_DIR", "output_of", "run", "run_hook"]
