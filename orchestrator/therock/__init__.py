"""All that rock knows of TheRock's files, flags and logs."""
