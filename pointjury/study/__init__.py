"""A study folder: its settings, stimuli, build, question order and answers."""
