"""Listening tests: plans, stimuli, sittings and statistics."""
