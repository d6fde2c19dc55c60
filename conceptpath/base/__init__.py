"""The error tree, settings, and the readers that every layer shares."""
