"""Quoting and expansion. Tree-sitter says where the pieces of a word are; each is checked against bash's own rules."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from infer.host.bash.parts import Unclear, Word

BARE_TYPES = {"word", "number", "brace_expression", "test_operator", "variable_name", "=", "==", "!=", "!", "[", "]"}
SUBSTITUTIONS = {"command_substitution", "process_substitution"}

BARE = re.compile(r"""(?:[^\s;&|<>()'"`$\\]|\\.)+""")
EXPANDS = re.compile(r"[*?]|\[.*\]|\{.*(?:,|\.\.).*\}|(?:^|[=:])~")
# Subscripts, offsets, `${!x}` and `${x@P}` evaluate a variable's value as code, and `${x:=y}` assigns.
VARIABLE = re.compile(r"\$(?:\w+|[?$#@*!])|\$\{#?\w+(?:(?::?[-+]|##?|%%?)[\w./*: -]*)?\}", re.ASCII)
QUOTED_TEXT = re.compile(r'(?:[^"`$\\]|\\.|\$(?=[\s/|),.]|\Z))*', re.DOTALL)
QUOTED_ESCAPE = re.compile(r'\\(?:([$`"\\])|\n)')
ANSI_C = re.compile(r"\$'(?:[^'\\]|\\[^c])*'")

Substitute = Callable[[Node], None]


def source(node: Node) -> str:
    return (node.text or b"").decode()


def require(condition: object, node: Node) -> None:
    if not condition:
        raise Unclear(f"cannot be sure of {source(node)[:60]!r}")


def read_word(node: Node, substitute: Substitute) -> Word:
    """`substitute` is called with each command substitution in the word."""
    pieces = node.children if node.type == "concatenation" else [node]
    require("".join(map(source, pieces)) == source(node) and not source(node).startswith("#"), node)
    values = [_read_piece(piece, substitute) for piece in pieces]
    unquoted = "".join(re.sub(r"\\.", "_", source(piece)) if piece.type in BARE_TYPES else "_" for piece in pieces)
    if None in values or EXPANDS.search(unquoted):
        return Word(source(node), known=False)
    return Word("".join(filter(None, values)))


def text_around(node: Node, inner: Sequence[Node]) -> list[str]:
    """The node's text before, between and after some of its children."""
    text, offset = node.text or b"", node.start_byte
    starts = [0, *(child.end_byte - offset for child in inner)]
    ends = [*(child.start_byte - offset for child in inner), len(text)]
    return [text[start:end].decode() for start, end in zip(starts, ends, strict=True)]


def read_expansion(node: Node, substitute: Substitute) -> None:
    if node.type in SUBSTITUTIONS:
        substitute(node)
    else:
        require(node.type in ("simple_expansion", "expansion") and VARIABLE.fullmatch(source(node).lstrip()), node)


def _read_piece(node: Node, substitute: Substitute) -> str | None:
    """None where the value is not known until run time."""
    text = source(node)
    if node.type in BARE_TYPES:
        require(BARE.fullmatch(text), node)
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        require(text[0] == "'", node)
        return text[1:-1]
    if node.type == "string":
        return _read_string(node, substitute)
    if node.type == "ansi_c_string":
        require(ANSI_C.fullmatch(text), node)
    else:
        require(text == text.lstrip(), node)
        read_expansion(node, substitute)
    return None


def _read_string(node: Node, substitute: Substitute) -> str | None:
    expansions = [child for child in node.named_children if child.type != "string_content"]
    texts = text_around(node, expansions)
    require(texts[0].startswith('"') and texts[-1].endswith('"'), node)
    texts[0] = texts[0][1:]
    texts[-1] = texts[-1][:-1]
    require(all(map(QUOTED_TEXT.fullmatch, texts)) and not any(text.endswith("$") for text in texts[:-1]), node)
    for expansion in expansions:
        read_expansion(expansion, substitute)
    return None if expansions else QUOTED_ESCAPE.sub(r"\1", texts[0])
