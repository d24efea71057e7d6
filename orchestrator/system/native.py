"""This system's side of process handling."""

import sys

if sys.platform == "win32":
    from orchestrator.system.windows import Tree, boot_id, find_left, identity_of, stop_left
else:
    from orchestrator.system.posix import Tree, boot_id, find_left, identity_of, stop_left

__all__ = ["Tree", "boot_id", "find_left", "identity_of", "stop_left"]
