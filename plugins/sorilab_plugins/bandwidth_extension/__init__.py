"""Bandwidth extension from 8 to 16 kHz, by a hidden Markov model or a small network."""
