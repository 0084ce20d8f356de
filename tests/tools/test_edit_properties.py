import codecs

from hypothesis import assume, given
from hypothesis import strategies as st

from infer.host.editing.diff import diff
from infer.host.editing.encoding import BOMS, encoding_of, plain
from infer.host.editing.matching import exact_matches, tolerant_matches
from infer.host.editing.splicing import splice

words = st.text("ab \té’\U0001f600", max_size=6)
lines = st.lists(st.tuples(words, st.sampled_from(["\n", "\r\n"])).map("".join), max_size=6).map("".join)
texts = st.tuples(lines, words).map("".join)
code = st.lists(st.tuples(st.integers(0, 3), st.text("abc", min_size=1, max_size=3)), min_size=1, max_size=5)


@given(st.binary(), st.sampled_from([b"", codecs.BOM_UTF8]))
def test_any_bytes_survive_decoding(data, bom):
    assume(not data.startswith(tuple(BOMS)))
    data = bom + data.replace(b"\0", b"")
    encoding = encoding_of(data)
    assert encoding.encode(encoding.decode(data)) == data


@given(texts, texts, texts, texts)
def test_an_exact_edit_gives_the_new_text_and_touches_nothing_round_it(head, middle, tail, new):
    start, old, new = len(plain(head)), plain(middle), plain(new)
    result = splice(head + middle + tail, [(start, start + len(old))], old, new)
    assert plain(result) == plain(head) + new + plain(tail)
    assert result.startswith(head)
    assert result.endswith(tail)


@given(texts, st.text("ab\n ", min_size=1, max_size=3), texts)
def test_replacing_all_in_a_crlf_file_agrees_with_str_replace(text, old, new):
    text, new = plain(text) + "\n", plain(new)
    result = splice(text.replace("\n", "\r\n"), exact_matches(text, old), old, new)
    assert result == text.replace(old, new).replace("\n", "\r\n")


@given(texts, texts)
def test_a_tolerant_match_replaced_by_itself_changes_nothing(text, quote):
    text += quote
    old = plain(quote).replace("’", "'").replace("\t", " ")
    assert splice(text, tolerant_matches(plain(text), old), old, old) == text


@given(code, code, st.sampled_from(["\t", "    "]), st.integers(0, 2))
def test_new_lines_take_the_indentation_of_the_file(old, new, step, depth):
    def written(rows, step, depth):
        return "".join(f"{step * (depth + level)}{text}\n" for level, text in rows)

    assume(depth or any(level for level, _ in old))  # or the match shows nothing of the file's style
    text, quote = written(old, step, depth), written(old, "    ", 0)
    assert splice(text, tolerant_matches(text, quote), quote, written(new, "    ", 0)) == written(new, step, depth)


def test_a_diff_is_bounded_and_keeps_its_line_numbers():
    text = "".join(f"{number}\n" for number in range(1, 50_000))
    assert "@@ -39997,7 +39997,7 @@" in diff("f", text, text.replace("\n40000\n", "\nx\n"))
    assert diff("f", None, text).count("\n") == 400
