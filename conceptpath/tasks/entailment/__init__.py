"""The premise-and-hypothesis model that dialogues and stories share."""
