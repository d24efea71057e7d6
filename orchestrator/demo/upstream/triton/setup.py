"""Builds the stand-in triton wheel."""

import os

from standin import make_wheel

make_wheel(os.environ.get("TRITON_WHEEL_NAME", "triton"), "triton", {})
