"""Whether a story is physically plausible, and where it breaks."""
