"""What each release offered and stored. `python -m promises.record` keeps it for the present one."""
