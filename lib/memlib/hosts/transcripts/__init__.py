"""Reading the conversations that hosts keep, into one form."""
