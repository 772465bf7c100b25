"""From rankings to scores, correlations and reports. Takes tables and arrays, never clouds."""
