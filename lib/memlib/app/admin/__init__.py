"""Looking after an installation: doctor, status, backups, models and `mem redact`."""
