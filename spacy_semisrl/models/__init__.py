"""The frame models and role models, a folder for each, and what they share."""
