"""What one query may take. docs/reference/sql.md states these."""

USUAL_ROWS = 1000
USUAL_SECONDS = 10.0
MAX_SECONDS = 86_400

MB = 1_000_000
MAX_SQL_CHARS = 100_000
MAX_COLUMNS = 200
MAX_VALUE_BYTES = 5 * MB  # the longest stored text has 20,000 characters
MAX_RESULT_BYTES = 50 * MB
MAX_MEMORY_BYTES = 250 * MB  # for SQLite to sort and group in
