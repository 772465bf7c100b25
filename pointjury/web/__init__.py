"""The parts of the Flask app, and the server that runs it."""
