"""The `conceptpath` command."""
