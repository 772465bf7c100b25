"""Taking answers in, from a server's participants or from simulated ones."""
