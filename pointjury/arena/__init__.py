"""Codecs run at matched bitrates, and their rate-distortion comparison."""
