"""What the build scripts share."""
