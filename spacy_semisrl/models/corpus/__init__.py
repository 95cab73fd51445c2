"""The models for a large corpus, which rank candidate spans from the parse."""
