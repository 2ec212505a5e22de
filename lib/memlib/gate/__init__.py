"""Deciding on an agent's tool calls: shell intent, rules, debt, overrides and workflows."""
