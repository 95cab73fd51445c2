"""The table of events: a row for each frame, and a column for each role (see docs/events.md)."""
