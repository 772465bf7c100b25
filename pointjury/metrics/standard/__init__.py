"""The errors behind the standard metrics: in geometry, in colour and in pictures."""
