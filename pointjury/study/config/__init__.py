"""What the researcher writes: study.toml with its texts, and stimuli.csv with the clouds that it names."""
