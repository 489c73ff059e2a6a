"""Reading our files and other people's, and working out what they mean. Nothing here does I/O."""
