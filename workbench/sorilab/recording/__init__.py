"""Recording subjects: rigs, prompts, checklists, sessions and the checks of a take."""
