"""What every tool shares: its arguments' types, and what clients really send for each."""

import difflib
import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictStr,
    ValidationError,
    ValidationInfo,
)
from pydantic.fields import FieldInfo

from ...model.errors import RelationsError
from ...model.household import Owner
from ...model.limits import MAX_CALL, check_text
from ...model.text import clip
from ...service.relations import Relations

# What clients add to a call for their own use: n8n the first four, then Gemini CLI and Cline.
_CLIENT_KEYS = (
    "toolCallId",
    "tool",
    "sessionId",
    "chatInput",
    "wait_for_previous",
    "task_progress",
)
_N8N_ACTION = ("action", "sendMessage")  # any other action is the model's, and is refused

_OPENING_TAG = r"""<(?:\w+:)?parameter\s+name\s*=\s*\\?["']?(\w+)"""
_LONGEST_LIST = 6 * MAX_CALL  # as a JSON string: any longer is too long even if all is escapes


@dataclass(eq=False)
class _Shape:
    """How an argument's type is shown to a client, and named in a refusal."""

    schema: dict[str, Any]  # with no null in it, since some clients reject such a union
    expected: str
    may_be_blank: bool = False  # else a blank is not given: some models fill every argument


def _no_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("true is no number")
    return value


def _as_list(value: Any, info: ValidationInfo) -> Any:
    """A string is a list in JSON, or else one item."""
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_LIST:
        raise RelationsError(f"{info.field_name} is too long; the limit for one call is 64 KiB")
    try:
        return json.loads(value) if value.lstrip().startswith("[") else [value]
    except (ValueError, RecursionError):
        return [value]


def _checked(text: str, info: ValidationInfo) -> str:
    name = str(info.field_name)
    check_text(text, name)
    _refuse_swallowed(name, text, info.context or ())
    return text


def _checked_items(items: list[str], info: ValidationInfo) -> list[str]:
    for item in items:
        _refuse_swallowed(str(info.field_name), item, info.context or ())
    return items


_STRING = _Shape({"type": "string"}, "a string", may_be_blank=True)
_LIST = _Shape({"type": "array", "items": {"type": "string"}}, "a list of strings")
_WHOLE_NUMBER = _Shape({"type": "integer", "minimum": 0}, "a whole number, 0 or more")

AnyText = Annotated[StrictStr, _STRING]
Text = Annotated[AnyText, AfterValidator(_checked)]
Day = Annotated[Text, _Shape(_STRING.schema, "a date, such as 2027-03-02")]
Flag = Annotated[bool, _Shape({"type": "boolean"}, "true or false")]
Count = Annotated[int, Field(ge=0, lt=2**53), BeforeValidator(_no_flag), _WHOLE_NUMBER]
Items = Annotated[list[StrictStr], BeforeValidator(_as_list), AfterValidator(_checked_items), _LIST]

# For where a blank or a 0 says something, so that only None can stand for "not given".
OptionalText = Annotated[Text | None, _STRING]
OptionalItems = Annotated[Items | None, replace(_LIST, may_be_blank=True)]
OptionalNumber = Annotated[
    float | None, BeforeValidator(_no_flag), _Shape({"type": "number"}, "a number from 0 to 1")
]

TargetId = Annotated[Text, Field(description="'self', '{owner_id}', or another's id or alias.")]
SINCE = "an ISO date or time, or an age: 30m, 12h, 3d."


class Tool(BaseModel):
    """A subclass is a tool, its fields are the arguments, and an instance is one call.

    In a description, {owner_id} and {owner_name} stand for the owner's.
    """

    model_config = ConfigDict(defer_build=True)

    title: ClassVar[str]
    description: ClassVar[str]
    is_read_only: ClassVar[bool] = False  # each of the others may do more than add
    is_idempotent: ClassVar[bool] = True

    def run(self, relations: Relations) -> str:
        raise NotImplementedError

    @classmethod
    def called_with(cls, arguments: Mapping[str, Any]) -> Self:
        fields = cls.model_fields
        for name, value in arguments.items():
            if name not in (*fields, *_CLIENT_KEYS) and (name, value) != _N8N_ACTION:
                raise RelationsError(_unknown(name, list(fields)))
        given = {n: arguments[n] for n in fields if _is_given(arguments.get(n), fields[n])}
        try:
            return cls.model_validate(given, context=fields)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
        if name not in given:
            raise RelationsError(f"{name} is required")
        shown = clip(json.dumps(given[name], ensure_ascii=False), 80)
        raise RelationsError(f"{name} must be {_shape(fields[name]).expected}, not {shown}")

    @classmethod
    def input_schema(cls, owner: Owner) -> dict[str, Any]:
        """Shorter than pydantic's own, and it costs a start of the server nothing."""
        fields = cls.model_fields
        properties = {
            name: _shape(field).schema | {"description": for_owner(field.description or "", owner)}
            for name, field in fields.items()
        }
        schema = {"type": "object", "properties": properties}
        required = [name for name, field in fields.items() if field.is_required()]
        return schema | {"required": required} if required else schema


def for_owner(description: str, owner: Owner) -> str:
    return description.format(owner_id=owner.id, owner_name=owner.name)


def _shape(field: FieldInfo) -> _Shape:
    return next(note for note in reversed(field.metadata) if isinstance(note, _Shape))


def _is_given(value: Any, field: FieldInfo) -> bool:
    if isinstance(value, str) and value.strip() in ("", "null"):
        return _shape(field).may_be_blank
    return value is not None


def _refuse_swallowed(name: str, text: str, known: Container[str]) -> None:
    """A model that slips in its own call syntax leaves the later arguments inside this one."""
    first_opening = re.search(_OPENING_TAG, text)
    if not first_opening:
        return
    # A `parameter` tag that the text itself has not opened can only be this argument's.
    closing = re.search(r"</(?:\w+:)?parameter>", text[: first_opening.start()])
    if not (closing := closing or re.search(rf"</{name}>", text)):
        return
    named = dict.fromkeys(re.findall(_OPENING_TAG, text[closing.end() :]))
    if swallowed := ", ".join(other for other in named if other in known and other != name):
        raise RelationsError(
            f"{name} runs on past its closing tag and has swallowed {swallowed}. Nothing was "
            "changed. Call again, with each as an argument of its own."
        )


def _unknown(name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name[:80], known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The arguments: {', '.join(known)}."
    return f"Unknown argument {clip(name, 80)!r}. {hint} Nothing was changed."
