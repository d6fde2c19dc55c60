"""The one object that answers, with its queues and its reloading."""
