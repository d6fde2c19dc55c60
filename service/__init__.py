"""HTTP only: the routes, their guards, metrics and the explorer. The engine does the answering."""
