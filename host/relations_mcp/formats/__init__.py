"""Reading our files and other people's. Nothing here does I/O."""
