"""Mine instincts and their evidence from the ledger."""
