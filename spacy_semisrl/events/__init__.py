"""What follows from frames: whether an event happened, who is meant, and the table of events."""
