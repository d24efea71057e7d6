"""Writes the test data: the sizes of the matrices to try."""

import sys
from pathlib import Path

Path(sys.argv[1]).write_text(" ".join(str(2**power) for power in range(8)))
