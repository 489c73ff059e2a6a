class RelationsError(Exception):
    """Something a user can act on. The text says what happened, where, and what to do."""

    def with_notes(self, notes: list[str]) -> "RelationsError":
        for note in notes:
            self.add_note(note)
        return self

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *getattr(self, "__notes__", [])])
