"""Commonsense paths between concepts."""
