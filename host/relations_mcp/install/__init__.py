"""Putting relations_store on a board, and taking it off."""
