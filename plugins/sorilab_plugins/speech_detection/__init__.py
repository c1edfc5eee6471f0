"""Speech or non-speech for every 10 ms: Silero decides roughly, and a small network places the edges."""
