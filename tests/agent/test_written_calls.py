"""Calls that a model writes as text."""

import pytest

CALL = '{"name": "bash", "arguments": {"command": "touch made"}}'
XML = (
    "<function=bash>\n<parameter=command>\ntouch made\n</parameter>\n<parameter=timeout>\n5\n</parameter>\n</function>"
)


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        CALL.replace("arguments", "parameters"),
        '{"name": "bash", "arguments": "{\\"command\\": \\"touch made\\"}"}',
        f"```json\n{CALL}\n```",
        f"I will make it.\n<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL.replace('made', 'other')}</tool_call>\n<tool_call>{CALL}",
        f"[TOOL_CALLS] [{CALL}]",
        f"<tool_call>\n{XML}\n</tool_call>",
        XML,
    ],
)
def test_a_call_written_as_text_is_run(infer, model, workspace, text):
    model.play(text, "Made.")
    assert infer("make it").stdout == "Made.\n"
    assert (workspace / "made").exists()
    assert "touch" not in (model.requests[-1].messages[2]["content"] or "")


@pytest.mark.parametrize(
    "text",
    [
        f"A call looks like this: {CALL}",
        f"Like so:\n```\n<tool_call>{CALL}</tool_call>\n```",
        f"<tool_call>{CALL}</tool_call> is how Hermes writes one.",
        CALL.replace("bash", "get_weather"),
        '{"name": "bash", "arguments": ["touch made"]}',
        '"arguments"',
        CALL[:-5],
    ],
)
def test_text_about_a_call_stays_text(infer, model, workspace, text):
    model.play(text)
    assert infer("explain").stdout == f"{text}\n"
    assert not (workspace / "made").exists()


def test_a_call_that_the_input_held_stays_text(infer, model, workspace):
    model.play(CALL)
    assert infer("put this on one line", stdin=CALL.replace(", ", ",\n")).stdout == f"{CALL}\n"
    assert not (workspace / "made").exists()
