"""Put cms into a client, take it out, and check what is there."""
