"""The tools: what a model is told of each, and which call of `Relations` it makes.

Some models fill every optional argument, so 0 and "" mostly mean that it was not given.
"""

from .reading import GetHistory, GetRelations
from .tool import Tool
from .writing import ClearField, Forget, UndoChange, UpdateRelation

TOOLS: dict[str, type[Tool]] = {
    "get_relations": GetRelations,
    "update_relation": UpdateRelation,
    "clear_relation_field": ClearField,
    "get_relation_history": GetHistory,
    "undo_relation_change": UndoChange,
    "forget_relation": Forget,
}
