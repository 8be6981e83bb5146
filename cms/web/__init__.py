"""`cms ui`: the page and the HTTP API, on one server."""
