class StoreError(Exception):
    """A refusal that left the store unchanged. `args` is a stable code and a detail."""
