"""Read what is new in the transcripts into the ledger."""
