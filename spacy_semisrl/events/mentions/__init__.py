"""Events and their mentions: which frames of a record are one event, and one row for each."""
