"""What needs a person: the `queue` of `items`, the `actions` that settle one, and their undoing."""
