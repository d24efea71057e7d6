"""Git sources: finding, pinning, caching and repairing them."""
