"""The host copy, the ledger and the set-aside files."""
