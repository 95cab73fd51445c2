"""The commands of `semisrl treebank`, each as a function."""
