"""Miners of what people and the agent said."""
