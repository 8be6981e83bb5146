"""Share records with a team through its repository, and take in those of a trusted one."""
