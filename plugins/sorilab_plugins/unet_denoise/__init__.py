"""Noise removal with U-Nets: the paper's three- and four-step methods, and a stronger masking network."""
