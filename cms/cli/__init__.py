"""The `cms` command: parse a request, call the service, render the answer."""
