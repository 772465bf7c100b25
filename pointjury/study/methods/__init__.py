"""How people answer."""
