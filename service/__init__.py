"""The HTTP routes and the one object that answers them."""
