"""What each call does, given a session."""
