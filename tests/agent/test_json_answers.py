import json

import pytest

from support.command import write


def test_a_prompt_after_the_flag_is_no_shape(infer, model):
    model.play('```json\n{"now": 1}\n```')
    assert json.loads(infer("-j", "current date and time").stdout) == {"now": 1}
    assert model.requests[0].messages[-1]["content"].startswith("current date and time\n\n")


@pytest.mark.parametrize(
    ("shape", "wrong", "fault", "right"),
    [
        ('{"name":"string","pid":0}', '{"name":"a"}', "missing key 'pid'", {"name": "a", "pid": 1.5, "more": 1}),
        ('[{"pid":0}]', '[{"pid":true}]', "[0]: ['pid']: expected number, got boolean", []),
        ('["string"]', '["a", null]', "[1]: expected string, got null", ["a", "```"]),
        ('{"a":null,"b":{},"c":[]}', "Sure!", "not valid JSON", {"a": [1], "b": {"x": 1}, "c": [1, "a"]}),
        ("[0]", "[NaN]", "NaN", [1]),
    ],
)
def test_a_wrong_shape_is_corrected(infer, model, shape, wrong, fault, right):
    model.play(wrong, json.dumps(right))
    done = infer("--stream", "-j", shape, "go")
    assert json.loads(done.stdout) == right
    assert fault in done.stderr
    assert fault in model.requests[1].messages[-1]["content"]


def test_stdout_is_empty_if_the_shape_is_never_met(infer, model):
    model.play(then="no")
    assert infer("-n", "2", "-j", "{}", "go", status=1).stdout == ""
    assert len(model.requests) == 3


def test_a_schema_file_is_enforced(infer, model, workspace):
    schema = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 3}}, "required": ["n"]}
    write(workspace / "s.json", b"\xef\xbb\xbf" + json.dumps(schema, indent=1).replace("\n", "\r\n").encode())
    model.play('{"n": 1}', '{"n": 3}')
    done = infer("-j", "s.json", "go")
    assert (json.loads(done.stdout), "$.n" in done.stderr) == ({"n": 3}, True)


def test_a_schema_fetches_no_reference(infer, model, workspace):
    write(workspace / "s.json", json.dumps({"$ref": f"{model.url}/models"}))
    model.play("{}")
    assert "not part of it" in infer("-j", "s.json", "go", status=2).stderr


@pytest.mark.parametrize("shape", ["{name: string}", "[" * 200 + "]" * 200, "bad.json"])
def test_an_unusable_shape_is_wrong_usage(infer, model, workspace, shape):
    write(workspace / "bad.json", '{"type": "thing", "properties": {}}')
    infer("-j", shape, "go", status=2)
    assert not model.requests


@pytest.mark.parametrize(
    ("shape", "answer", "printed"),
    [
        ('{"type": "string", "size": 0}', '{"type": "a\u0085", "size": 1}', '{"type": "a\\u0085", "size": 1}'),
        ('{"type": "array", "items": {"type": "integer"}}', "```json\n[1]\n```\nUse:\n```sh\njq .\n```", "[1]"),
    ],
)
def test_examples_and_schemas_are_told_apart(infer, model, shape, answer, printed):
    model.play(answer)
    assert infer("-j", shape, "go").stdout == printed + "\n"
