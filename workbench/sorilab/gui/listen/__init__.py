"""The Listen screen, and the full-screen mode in which listeners sit a test."""
