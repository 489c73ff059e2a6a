class RelationsError(Exception):
    """Something a user can act on. The text says what happened, where, and what to do."""

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *getattr(self, "__notes__", [])])
