"""An exact treebank PCFG over tags."""
