"""Speech from the ultrasonic Doppler echoes of a moving mouth."""
