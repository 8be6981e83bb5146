"""One module of routes for each subject. A docstring on a route goes into the API's docs."""
