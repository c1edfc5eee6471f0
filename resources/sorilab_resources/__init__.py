"""Files that ship with Sorilab: themes, rigs, checklists, prompts, scales and weights."""
