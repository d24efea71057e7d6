"""Finds AMD GPU code in libraries and kernel files, without a GPU and without ROCm."""
