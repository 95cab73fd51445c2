"""The live page of `semisrl annotate`: its file, its raw text, its model and its server."""
