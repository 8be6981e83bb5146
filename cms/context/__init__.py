"""Choose, budget and word what is injected."""
