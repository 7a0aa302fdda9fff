"""The database: its tables, migrations, keys and audit log."""
