"""A sample study made from generated chairs and figures."""
