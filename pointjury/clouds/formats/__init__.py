"""One reader a file format. Each takes a path and returns Fields, or raises Malformed."""
