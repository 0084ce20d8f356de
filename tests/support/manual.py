"""The manual's pages, and the blocks, commands and links in them."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import tree_sitter_bash
from markdown_it import MarkdownIt
from tree_sitter import Language, Parser

ROOT = Path(__file__).parents[2]


class Block(NamedTuple):
    language: str
    text: str
    place: str  # as an editor takes it: docs/pipe.md:5
    file: str  # the one that a comment on its first line names, or else the last YAML file named in its section


class Page:
    def __init__(self, path):
        self.path, self.name = path, str(path.relative_to(ROOT))
        self._tokens = MarkdownIt().enable("table").parse(path.read_text())
        self._inline = [child for token in self._tokens for child in token.children or ()]

    def blocks(self, *languages):
        return [block for block in self._blocks() if block.language in languages or not languages]

    def _blocks(self):
        named = []
        for token in self._tokens:
            if token.type == "heading_open":
                named = []
            elif token.type == "inline":
                named += re.findall(r"`(\S+\.yaml)`", token.content)
            elif token.type == "fence":
                files = re.findall(r"\A# (\S+\.(?:py|yaml))", token.content) or named * (token.info == "yaml")
                yield Block(token.info, token.content, f"{self.name}:{token.map[0] + 1}", "".join(files[-1:]))

    @property
    def spans(self):
        return [token.content for token in self._inline if token.type == "code_inline"]

    @property
    def links(self):
        return [target for token in self._inline if (target := token.attrGet("href") or token.attrGet("src"))]

    @property
    def anchors(self):
        """As GitHub makes them."""
        titles = (self._tokens[at + 1].content for at, token in enumerate(self._tokens) if token.type == "heading_open")
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


PAGES = {
    path: Page(path)
    for pattern in ("README.md", "CONTRIBUTING.md", "docs/**/*.md", "examples/README.md")
    for path in sorted(ROOT.glob(pattern))
}


def statements(script):
    return [node.text.decode() for node in _tree(script).named_children if node.type != "comment"]


def infer_commands(script):
    """The arguments of each call of infer, in pipelines and substitutions too."""
    nodes = [_tree(script)]
    while nodes:
        node = nodes.pop()
        nodes += node.named_children
        if node.type == "command" and Path(node.child_by_field_name("name").text.decode()).name == "infer":
            yield [word for each in node.children_by_field_name("argument") for word in shlex.split(each.text.decode())]


def _tree(script):
    return Parser(Language(tree_sitter_bash.language())).parse(script.encode()).root_node
