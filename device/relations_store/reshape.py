"""Where a hand has put some other value in place of an entry or a list, an update wraps it."""

from collections import OrderedDict

from .layout import INDENT, LIST, NOWHERE, OBJECT
from .patch import ListEdit
from .plan import Planner

if False:  # for type checkers
    from .patch import Fields
    from .plan import Pieces


class Reshaper(Planner):
    def entry(self, within: range, fields: "Fields") -> "Pieces":
        if not within or self.layout.read(within.start, 1) == OBJECT[:1]:
            return super().entry(within, fields)
        wrapped: Fields = OrderedDict()
        for value in self._indented(within):
            wrapped[b'"value"'] = value
        wrapped.update(fields)
        return super().entry(NOWHERE, wrapped)

    def items(self, span: range, edit: ListEdit) -> "Pieces":
        if not span or self.layout.read(span.start, 1) == LIST[:1]:
            return super().items(span, edit)
        held = self._indented(span)
        kept = [item for item in held if item not in edit.remove]
        if kept + edit.add == held:
            return [span]  # nothing changes, so it keeps its shape
        return super().items(NOWHERE, ListEdit([], kept + edit.add))

    def _indented(self, span: range) -> "list[bytes]":
        """The value, laid out one depth further in. For `null` the list is empty."""
        text = self.layout.read(span.start, len(span))
        if text == b"null":
            return []
        return [text.replace(INDENT[0], INDENT[1])]
