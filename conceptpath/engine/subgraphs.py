"""The answers to one request for subgraphs."""
