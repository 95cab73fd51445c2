"""The models that find frames and roles, and applying them to text."""
