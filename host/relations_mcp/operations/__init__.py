"""What each call does, given a workspace. None of them can reach the board."""
