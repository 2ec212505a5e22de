"""The database: connection, migrations, backups, the job queue and the activity log."""
