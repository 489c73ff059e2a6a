"""`relations`: the front for the owner. Nothing outside this package prints."""
