"""Mine instincts and their evidence from the ledger."""

# Raise it when mining or the hook's lookups change: the next sync then mines the whole ledger.
VERSION = 3
