"""The HTTP server that runs the Flask app."""
