"""These tests need Windows: a real one, or Wine, where ../test_under_wine.py starts them."""

import sys

collect_ignore_glob = [] if sys.platform == "win32" else ["*"]
