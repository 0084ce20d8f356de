"""The walk over tree-sitter's tree. That grammar is made for editors and guesses, so nothing is taken on trust."""

import re
from collections.abc import Sequence
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from infer.host.bash.parts import KEYWORDS, Command, Redirect, Unclear, Word
from infer.host.bash.words import read_expansion, read_word, require, source, text_around

CHAINS = {"list", "pipeline", "negated_command"}
GROUPS = {"program", "subshell", "compound_statement", "do_group", "for_statement", "while_statement"}
GROUPS |= {"if_statement", "elif_clause", "else_clause"}
SIMPLE = {"command", "declaration_command", "unset_command", "test_command", "variable_assignments"}
REDIRECTS = {"file_redirect", "herestring_redirect", "heredoc_redirect"}
WRAPPERS = {"command_name", "unary_expression", "binary_expression"}
BUILTINS = {"export", "declare", "local", "readonly", "typeset", "unset"}
SEPARATORS = {";", "&", "&&", "||", "|", "|&", "(", ")", "$(", "<(", ">("}
OPERATORS = {"<", ">", ">>", ">|", "&>", "&>>", "<&", ">&", "<<<"}

# A backslash and a newline vanish, so they separate words only beside a real space.
SPACE = re.compile(r"(?:(?:\\\n)*[ \t](?:[ \t]|\\\n)*)?")
BLANK = re.compile(r"(?:[ \t\n]|(?<=[ \t])\\\n)*")
NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
DESCRIPTOR = re.compile(rb"(?:(?<![^\s;&|()])\d+|\})\Z")  # as in `0<file` and `{name}>file`, which it takes for words
DELIMITER = re.compile(r"""(['"]?)([\w-]+)\1""")


def commands_in(line: str) -> list[Command]:
    text = line.encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(text).root_node
    if root.has_error or (text[: root.start_byte] + text[root.end_byte :]).strip():
        raise Unclear("a syntax error")
    walk = Walk(text)
    walk.statement(root)
    return walk.commands


class Walk:
    def __init__(self, text: bytes) -> None:
        self.text = text
        self.commands: list[Command] = []

    def statement(self, node: Node, piped: bool = False, redirects: Sequence[Node] = ()) -> None:
        if node.type == "redirected_statement":
            self._check_spacing(node, SPACE)
            body = node.child_by_field_name("body")
            redirects = [*(child for child in node.children if child != body), *redirects]
            if body:
                self.statement(body, piped, redirects)
            else:
                self._command(redirects, piped)
        elif node.type in SIMPLE:
            self._command([*self._flatten(node), *redirects], piped)
        elif node.type == "variable_assignment":
            self._command([node, *redirects], piped)
        elif node.type in CHAINS:
            self._sequence(node, piped, redirects)
        else:
            require(node.type in GROUPS, node)
            self._sequence(node)
            if redirects:
                require(not self._command(redirects, piped).words, node)

    def _sequence(self, node: Node, piped: bool = False, redirects: Sequence[Node] = ()) -> None:
        """Tree-sitter hangs a redirect on a whole list or pipeline, where bash gives it to the last command."""
        self._check_spacing(node, BLANK)
        children = node.children
        for before, after in pairwise(children):
            self._check_boundary(node, before, after)
        for index, child in enumerate(children):
            field = node.field_name_for_child(index)
            if field == "variable":
                self.commands.append(Command(assignments=(source(child),)))
            elif field == "value":
                self._word(child)
            elif child.type == "comment":
                require(self.text[: child.start_byte][-1:] in b" \t\n", child)
            elif child.is_named:
                self.statement(child, piped, redirects if child == children[-1] else ())
                piped = False
            else:
                require(source(child).lstrip() == child.type and child.type in {*SEPARATORS, *KEYWORDS}, child)
                piped = child.type in ("|", "|&")

    def _check_boundary(self, node: Node, before: Node, after: Node) -> None:
        """Two statements have a separator between them, and a keyword stands apart."""
        if {before.type, after.type} & SEPARATORS:
            require(not (source(before).endswith("(") and source(after).startswith("(")), node)  # arithmetic
            return
        gap = self._gap(before, after).replace(b"\\\n", b"")
        if before.type in ("elif_clause", "else_clause"):  # these include their last separator
            return
        in_header = not before.is_named or after.type == "comment" or node.type == "for_statement"
        require(gap if in_header else b"\n" in gap or before.type == "comment", node)

    def _command(self, nodes: Sequence[Node], piped: bool) -> Command:
        words: list[Word] = []
        assignments: list[str] = []
        redirects: list[Redirect] = []
        for before, after in pairwise(nodes):
            require(self._gap(before, after) or (after.type in REDIRECTS and source(after)[0] in "<>&"), after)
        for node in nodes:
            if node.type == "variable_assignment":
                assignments.append(self._assignment(node))
            elif node.type in REDIRECTS:
                words += self._redirect(node, redirects)
            else:
                words.append(Word(node.type) if node.type in BUILTINS else self._word(node))
        if words and (words[0].text in KEYWORDS or "=" in words[0].text):
            raise Unclear(f"{words[0].text!r} in the place of a program")
        self.commands.append(Command(tuple(words), tuple(assignments), tuple(redirects), piped))
        return self.commands[-1]

    def _assignment(self, node: Node) -> str:
        name, _, *values = node.children
        require(NAME.fullmatch(source(name)) and not any(text_around(node, node.children)), node)
        for value in values:
            self._word(value)
        return source(name)

    def _redirect(self, node: Node, redirects: list[Redirect]) -> list[Word]:
        """The words after the target, which are arguments of the command."""
        require(not DESCRIPTOR.search(self.text, 0, node.start_byte), node)
        children = list(node.children)
        if children[0].type == "file_descriptor":
            require(source(children.pop(0)).isdigit() and children[0].type[0] != "&", node)
        operator, *rest = children
        require(source(operator) == operator.type, node)
        if node.type == "heredoc_redirect":
            redirects.append(Redirect(operator.type, self._heredoc(node, operator, rest)))
            return self._after_heredoc(rest[1:-2], redirects)
        self._check_spacing(node, SPACE)
        require(all(self._gap(*pair) for pair in pairwise(rest)), node)
        if operator.type in (">&-", "<&-"):
            require(not rest, node)
            return []
        target, *arguments = map(self._word, rest)
        require(operator.type in OPERATORS, node)
        if operator.type.endswith("&"):  # bash expands this target twice, and so runs `>& '$(program)'`
            require(re.fullmatch(r"[\w./]+", source(rest[0])), node)
        redirects.append(Redirect(operator.type, target))
        return arguments

    def _heredoc(self, node: Node, operator: Node, children: list[Node]) -> Word:
        require([child.type for child in children[-2:]] == ["heredoc_body", "heredoc_end"], node)
        start, *_, body, end = children
        delimiter = DELIMITER.fullmatch(source(start))
        if not delimiter:
            raise Unclear("an unusual heredoc delimiter")
        quote, name = delimiter.groups()
        header, *lines, last = self.text[start.start_byte : end.end_byte].decode().split("\n")
        indent = "\t" if operator.type == "<<-" else ""
        require(last.lstrip(indent) == name and self.text[end.end_byte :][:1] in b"\n", node)
        require(not any(line.lstrip().startswith(name) for line in lines), node)
        require(header.rstrip() == self.text[start.start_byte : children[-3].end_byte].decode(), node)
        require(all(SPACE.fullmatch(self._gap(*pair).decode()) for pair in pairwise([operator, *children[:-2]])), node)
        text = "".join(f"{line}\n" for line in lines)
        if quote or not set(text) & set("$`\\"):
            return Word(text)
        expansions = [child for child in body.children if child.type != "heredoc_content"]
        require("\\" not in text and text.strip() == source(body).strip(), node)
        require(not set("".join(text_around(body, expansions))) & set("$`"), node)
        for expansion in expansions:
            read_expansion(expansion, self._substitution)
        return Word(text, known=False)

    def _after_heredoc(self, nodes: list[Node], redirects: list[Redirect]) -> list[Word]:
        """Tree-sitter puts the rest of the first line inside the heredoc."""
        words = []
        for node in nodes:
            if node.type == "file_redirect":
                words += self._redirect(node, redirects)
            elif node.type not in ("&&", "||"):
                self.statement(node)
        return words

    def _substitution(self, node: Node) -> None:
        text = source(node).lstrip()
        if text.startswith("`"):  # bash finds the closing backtick first, and only then reads the inside
            require(re.fullmatch(r"`[^`\\]*`", text), node)
            self.commands += commands_in(text[1:-1])
        else:
            self._sequence(node)

    def _word(self, node: Node) -> Word:
        return read_word(node, self._substitution)

    def _flatten(self, node: Node) -> list[Node]:
        self._check_spacing(node, SPACE)
        return [
            part for child in node.children for part in (self._flatten(child) if child.type in WRAPPERS else [child])
        ]

    def _gap(self, before: Node, after: Node) -> bytes:
        return self.text[before.end_byte : after.start_byte]

    def _check_spacing(self, node: Node, allowed: re.Pattern[str]) -> None:
        require(all(map(allowed.fullmatch, text_around(node, node.children))), node)
