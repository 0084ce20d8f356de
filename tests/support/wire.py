"""Conversations for the encoders, and a check of a request against a vendor SDK's own types."""

import json
from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel, ConfigDict, TypeAdapter

from infer.core.messages import Call
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint
from infer.models.history import History
from infer.models.wire.draft import Draft
from support.model import sse

PNG = "data:image/png;base64,iVBORw0KGgo="
LIST = Tool("cal.list", "Lists events.", {"type": "object", "properties": {"day": {"type": "string"}}}, None, None)
CLOSED = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}
NOT_STRICT = [
    {},
    {"type": "array", "items": CLOSED},
    CLOSED | {"additionalProperties": True},
    CLOSED | {"required": []},
    *(
        CLOSED | {"properties": {"n": field}}
        for field in (True, {}, {"type": "object"}, {"type": "array"}, {"$ref": "#"}, {"type": "integer", "minimum": 1})
    ),
]
ASK = {"role": "user", "content": "What is on?"}


def calling(*ids, text="", arguments='{"day": "Monday"}'):
    return {
        "role": "assistant",
        "content": text,
        "tool_calls": [Call(each, LIST.name, arguments).as_json() for each in ids],
    }


def result(call_id, text="Lunch", **extra):
    return {"role": "tool", "tool_call_id": call_id, "content": text, **extra}


AWKWARD = [
    ASK | {"images": [PNG, "https://example.com/a.png"]},
    {"role": "user", "content": "", "images": [PNG]},
    calling("functions.ls:0", "x" * 100, text="Looking.", arguments='{"day": "Mon'),
    result("functions.ls:0", ""),
    result("x" * 100, "A picture", images=[PNG], error=True),
    {"role": "user", "content": "Go on."},
    {"role": "assistant", "content": " \n"},
    {"role": "user", "content": ""},
    {"role": "assistant", "content": "Lunch."},
    ASK,
]


class Wire:
    """One format at one vendor. `check` sees every body that is encoded."""

    def __init__(self, module, vendor, model, check):
        self.module, self.vendor, self.model, self.check = module, vendor, model, check

    def endpoint(self, model=None, url="http://127.0.0.1:1/v1", **options):
        return Endpoint("named", self.vendor, model or self.model, url, "the-key", options)

    def body(self, *messages, model=None, options=None, tools=(LIST,), **fields):
        endpoint = self.endpoint(model, **options or {})
        request = History(endpoint).fit(Request("Be brief.", list(messages or [ASK]), tools, **fields))
        body = json.loads(self.module.encode(endpoint, request).body)
        self.check(body)
        return body

    def draft(self, *events, whole=None):
        draft = Draft(lambda event: None)
        self.module.decode([(json.dumps(whole) if whole else sse(*events)).encode()], draft)
        return draft

    def reply(self, *events, whole=None):
        draft = self.draft(*events, whole=whole)
        assert draft.finished
        return draft.message() | {"model": self.endpoint().id}


def conform(body, kind):
    """Raises unless `body` is of the SDK's type, with no unknown key at any depth."""
    _consume(_adapter(kind).validate_python([body]))


@cache
def _adapter(kind):
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid", arbitrary_types_allowed=True))


def _consume(value):
    """Pydantic checks an Iterable field only as it is read, and falls back on response models, which allow any key."""
    assert not isinstance(value, BaseModel), f"not of a request type: {value!r}"
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            _consume(item)
