"""The text of each reply, within its size bound. Anything extra goes after the first line."""
