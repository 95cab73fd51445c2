"""Reading and writing Penn brackets and their dialects.

discbracket numbers the words, (VB 0=is). SPMRL has features in the tag, (NN##lem=Hund## Hunde).
Other files have a lemma after the word, (NN Hunde Hund), or as its child, or punctuation
without a tag, (.).
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from ...files import read_lines
from ...util.diagnostics import Diagnostics, quote
from ...util.errors import SemisrlError, located
from ..node import Node
from ..tree import EMPTY_TAG, Tree
from ..validation import MAX_DEPTH, MAX_NODES, MAX_WORDS, check_size
from . import labels
from .bracket_blocks import BRACKET_TAG, BracketBlock, blocks_of
from .bracketing import in_brackets
from .lemma_children import LooseText, fold_children, with_brackets_renamed
from .linking import ReadResult, validated
from .losses import Losses

# Only ASCII whitespace separates tokens, since words in real treebanks contain thin spaces. A token
# is an opening bracket with its label, which includes the word and the closing bracket if it is a
# preterminal such as (NN dog); or a closing bracket; or other text.
_TOKEN = re.compile(
    rf"(\()\s*+(?:({BRACKET_TAG}|[^\s()]++)(?:\s++([^\s()]++)\s*+\))?)?|(\)|[^\s()]+)", re.ASCII
)
_POSITIONED = re.compile(r"(\d{1,9})=(.+)", re.ASCII | re.DOTALL)
# The tokens of a longer text are not all held at once.
_SHORT_TEXT = 1_000_000
_STEM_LENGTH = 3


def read(
    path: Path, encoding: str, diagnostics: Diagnostics, *, positioned: bool = False
) -> Iterator[ReadResult]:
    """Yield the trees of a bracketed file. With `positioned`, the file is in discbracket."""
    reader = _BracketReader(positioned)
    for block in blocks_of(with_brackets_renamed(read_lines(path, encoding)), diagnostics):
        try:
            trees = reader.trees_of(block)
        except SemisrlError as error:
            yield error
        else:
            yield from trees


class _BracketReader:
    """Builds the trees of one file, and remembers whether its leaves have lemmas."""

    def __init__(self, positioned: bool) -> None:
        self._positioned, self._has_lemmas = positioned, False

    def trees_of(self, block: BracketBlock) -> list[Tree]:
        """Return the trees of a block, or raise if any of it is flawed."""
        text = "".join(block.lines)
        tokens: Iterable[tuple[str, ...]] = (
            _TOKEN.findall(text)
            if len(text) < _SHORT_TEXT
            else (token.groups("") for token in _TOKEN.finditer(text))
        )
        origins = _TokenOrigins(block, text)
        trees, origin = [], block.origins[0]
        nodes: list[Node] = []
        loose_text: LooseText = {}
        parent, depth = None, 0
        for index, (opening, label, word, other) in enumerate(tokens):
            if opening:
                node = Node(label, None, "", word or None)
                nodes.append(node)
                if parent is not None:
                    parent.children.append(node)
                    node.parent = parent
                elif index:
                    origin = origins.of(index)
                if not word:
                    parent = node
                    depth += 1
                if depth > MAX_DEPTH or len(nodes) > MAX_NODES:
                    with located(f"{origin}: is a closing bracket missing? If not"):
                        check_size(len(nodes), depth=depth)
            elif parent is None:
                problem = f"{quote(other)} is outside any tree"
                problem = "unmatched closing bracket" if other == ")" else problem
                raise SemisrlError(f"{origins.of(index)}: {problem}")
            elif other == ")":
                parent = parent.parent
                depth -= 1
            else:
                loose_text.setdefault(parent, (index, []))[1].append(other)
            if parent is None:
                metadata = fold_children(nodes, loose_text)
                if loose_text:
                    self._set_words_and_lemmas(nodes, loose_text, origins)
                trees.append(self._build_tree(nodes, origin))
                if metadata:
                    trees[-1].id, trees[-1].attributes = metadata.pop("id"), metadata
                nodes, loose_text = [], {}
        if parent is not None:
            raise SemisrlError(f"{origin}: the tree that starts here lacks a closing bracket")
        return trees

    def _set_words_and_lemmas(
        self,
        nodes: list[Node],
        loose_text: LooseText,
        origins: "_TokenOrigins",
    ) -> None:
        """Read leaves such as (NN dogs dog), or raise if they look like words without tags."""
        pairs = [texts for _, texts in loose_text.values() if len(texts) == 2]
        # (NP the dog) has the same form, so most leaves must have it, and one must look alike.
        self._has_lemmas = self._has_lemmas or (
            len(pairs) > sum(node.word is not None for node in nodes)
            and any(w[:_STEM_LENGTH].lower() == lemma[:_STEM_LENGTH].lower() for w, lemma in pairs)
        )
        for node, (index, texts) in loose_text.items():
            if node.children or len(texts) != 2 or not self._has_lemmas:
                word = texts[0] if node.children else texts[-1]
                raise SemisrlError(
                    f"{origins.of(index)}: the word {quote(word)} has no tag of its own"
                )
            node.word, node.lemma = texts[0], labels.unescaped(texts[1])

    def _build_tree(self, nodes: list[Node], origin: str) -> Tree:
        """Split the nodes' labels into their parts, number the words, and return a valid tree."""
        spellings = {node.label for node in nodes}
        if spellings == {""}:
            return Tree(Node(""), origin=origin)
        joined = "".join(spellings)
        if "##" in joined:
            for node in nodes:
                node.label, lemma, node.morph = labels.split_features(node.label)
                node.lemma = lemma or node.lemma
            spellings = {node.label for node in nodes}
        notation = labels.notation_of(spellings) if ":" in joined else labels.HYPHEN
        by_colon = notation != labels.HYPHEN
        parts = {spelling: labels.split_label(spelling, by_colon) for spelling in spellings}
        position, needs_check = 0, self._positioned or len(nodes) > MAX_WORDS
        for node in nodes:
            word = node.word
            if word is None and not node.children and labels.is_punctuation(node.label):
                word = node.label
            else:
                node.label, node.function, node.mark = parts[node.label]
            if word is None:
                needs_check = needs_check or not (node.children and (node.label or not node.parent))
                continue
            node.position = position
            position += 1
            if self._positioned:
                if not (match := _POSITIONED.fullmatch(word)):
                    raise SemisrlError(f"{origin}: {quote(word)} lacks its position, as in 0=word")
                node.position, word = int(match[1]), match[2]
            node.word = labels.unescaped(word) if "RB-" in word else word
        tree = Tree(nodes[0], origin=origin, notation=notation)
        return validated(tree) if needs_check else tree


class _TokenOrigins:
    """Finds the file and line of a block's tokens, which must be asked for in their order."""

    def __init__(self, block: BracketBlock, text: str) -> None:
        self._origins, self._text = block.origins, text
        self._tokens: Iterator[re.Match[str]] | None = None
        self._next_index = self._offset = self._line = 0

    def of(self, index: int) -> str:
        """Return the origin of the token with this index."""
        if len(self._origins) > 1:
            self._tokens = self._tokens or _TOKEN.finditer(self._text)
            token = next(islice(self._tokens, index - self._next_index, None))
            self._line += self._text.count("\n", self._offset, token.start())
            self._next_index, self._offset = index + 1, token.start()
        return self._origins[self._line]


def corpussearch_lines(trees: Iterable[Tree], losses: Losses) -> Iterator[str]:
    """Yield trees as CorpusSearch has them: with an ID node, and empty elements without -NONE-."""
    for tree in trees:
        losses.add_dropped(tree, "lemmas", "morphology", "secondary edges", "attributes", "header")
        tree = tree.copy()
        for phrase in tree.phrases():
            if [child.label for child in phrase.children] == [EMPTY_TAG]:
                phrase.word, phrase.children = phrase.children[0].word, []
        identifier = [Node("ID", word=tree.id)] if tree.id else []
        yield bracketed(replace(tree, root=Node("", tree.parentless + identifier)), losses) + "\n"


def lines(trees: Iterable[Tree], losses: Losses, *, positioned: bool = False) -> Iterator[str]:
    """Yield one line for each tree, and record in `losses` what brackets cannot represent."""
    for tree in trees:
        losses.add_dropped(
            tree, "lemmas", "morphology", "secondary edges", "attributes", "ids", "header"
        )
        yield bracketed(tree, losses, positioned=positioned)


def bracketed(tree: Tree, losses: Losses, *, positioned: bool = False) -> str:
    """Format a tree as brackets on one line, in a notation that reads back to the same labels."""
    return in_brackets(tree.root, tree.notation, positioned, partial(losses.add_change, tree))
