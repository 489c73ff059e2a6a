from typing import NamedTuple

USUAL_ID = "owner"


class Owner(NamedTuple):
    """The character's human, as OWNER_ID and OWNER_NAME say. What is not known is empty."""

    id: str = ""
    name: str = ""

    def or_else(self, remembered: "Owner") -> "Owner":
        """With the gaps filled. A name is never lent to another id."""
        is_the_same = not self.id or remembered.id in (self.id, USUAL_ID)
        name = self.name or (remembered.name if is_the_same else "")
        return Owner(self.id or remembered.id, name)
