"""What the hook would have answered in recorded runs, why, and which lines would spare the questions."""
