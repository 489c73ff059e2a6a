"""What a store holds and how it changes. Nothing here touches a port or writes a file."""
