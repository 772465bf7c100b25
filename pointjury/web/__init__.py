"""The parts of the Flask app."""
