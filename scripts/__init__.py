"""Programs for the workflows of project.yml, and for development."""
