from hypothesis import given
from hypothesis import strategies as st

from infer.models.wire.draft import Draft

PIECES = ["<think>", "</think>", "<thinking>", "</thinking>", "<th", "<", "`", "a", "b c"]


def read(chunks):
    draft = Draft(lambda event: None)
    for chunk in chunks:
        draft.say(chunk)
    message = draft.message()
    return message["content"], message.get("reasoning", "")


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_where_chunks_are_cut_makes_no_difference(text):
    assert read(text) == read([text])


def test_a_tag_that_is_no_block_is_kept():
    for text in ("The <think> tag is never closed.", '{"tag": "<think>x</think>"}', "```\n<think>x</think>\n```"):
        assert read([text]) == (text, "")


def test_indentation_of_the_first_line_is_kept():
    assert read(["<think>x</think>", "\n", "\n", "  ", "  code"]) == ("    code", "x")


def test_a_block_that_the_template_opened_is_reasoning():
    assert read(["hmm\n</think>\n\nFour."]) == ("Four.", "hmm")
