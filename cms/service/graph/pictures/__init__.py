"""The graph in parts that are small enough to draw: aggregates, neighbourhoods and the map."""
