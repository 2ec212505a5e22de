"""Business rules from files, Notion and Asana, kept as `domain` memories."""
