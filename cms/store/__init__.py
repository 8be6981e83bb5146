"""The database: connection, schema, migrations, snapshots and project identity."""
