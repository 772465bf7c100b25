"""The k-d tree, and the searches and local fits that rest on it."""
