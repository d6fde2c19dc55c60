"""Whether a dialogue entails a hypothesis about its speakers."""
