"""Having a language model label chosen sentences of the raw text."""
