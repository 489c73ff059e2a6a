"""What a store holds and how it changes. Nothing here does I/O."""
