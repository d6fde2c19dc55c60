"""Multiple-choice questions, conversational entailment and story plausibility, on one encoder."""
