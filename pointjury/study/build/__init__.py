"""From the clouds to the pictures and metrics of a study."""
