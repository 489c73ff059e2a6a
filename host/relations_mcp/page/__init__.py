"""The owner's page: what the household remembers, served to a browser or written as one file."""
