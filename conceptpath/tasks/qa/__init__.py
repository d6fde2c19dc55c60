"""Multiple-choice questions, answered with knowledge from the service."""
