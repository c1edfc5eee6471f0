"""Labelling: versions, edits and undo, pre-labels, agreement and review order."""
