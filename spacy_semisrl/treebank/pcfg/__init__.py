"""An unsmoothed treebank PCFG over part-of-speech tags, with exact Viterbi parsing."""
