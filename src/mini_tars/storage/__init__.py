"""The database as files: its schema and rows, locking, backups, erasing, salvage and restore."""
