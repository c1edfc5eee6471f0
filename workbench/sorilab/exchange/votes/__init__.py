"""Votes from other people's tables and from webMUSHRA."""
