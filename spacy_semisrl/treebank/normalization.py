"""Applying what a scheme declares about its files: ids, nodes to ignore, empty elements, lemmas."""

from ..util.diagnostics import Diagnostics
from .node import Node
from .scheme import Scheme
from .tree import EMPTY_TAG, NoWordsLeftError, Tree


def normalized(tree: Tree, scheme: Scheme, diagnostics: Diagnostics) -> Tree | None:
    """Change a tree in place so that its words are real words or -NONE-, and list what is ignored.

    Return None if nothing of the tree is left.
    """
    if not (scheme.changes_trees and (tree.root.children or tree.root.is_word)):
        return tree
    nodes, unwanted = tree.root.walk(), set()
    for node in nodes:
        if node.word is not None and node.label in scheme.id_tags:
            tree.id = node.word
            unwanted.add(node)
        elif node.label in scheme.ignored:
            diagnostics.add(
                f"{node.label} nodes skipped, as the scheme {scheme.name} ignores them", tree.origin
            )
            unwanted.add(node)
    if unwanted:
        try:
            tree.delete(unwanted.__contains__)
        except NoWordsLeftError:
            return None
    words = []
    for word in tree.words():
        if not scheme.is_empty(word):
            words.append(word)
        elif word.label != EMPTY_TAG:
            # (NP-SBJ *con*) becomes (NP-SBJ (-NONE- *con*)), as in the Penn Treebank.
            word.children = [Node(EMPTY_TAG, word=word.word, position=word.position)]
            word.children[0].parent, word.word, word.position = word, None, -1
    if scheme.lemma_separator:
        _split_lemmas(words, scheme.lemma_separator)
    return tree


def _split_lemmas(words: list[Node], separator: str) -> None:
    """Split words such as saw-see, unless most of the sentence's words lack the separator."""
    joined = [word for word in words if not word.lemma and separator in str(word.word)[1:-1]]
    if 2 * len(joined) <= len(words):
        return
    for word in joined:
        # A word that has the separator itself mostly has it in its lemma too.
        parts = str(word.word).split(separator)
        middle = (len(parts) + 1) // 2
        word.word, word.lemma = separator.join(parts[:middle]), separator.join(parts[middle:])
