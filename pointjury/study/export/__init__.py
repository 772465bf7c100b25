"""A study's answers in files for other tools, and the archive that is published with a paper."""
