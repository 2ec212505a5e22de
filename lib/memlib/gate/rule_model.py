from memlib.gate.rules.model import ACTIONS, BUILT_IN, REPOSITORY, USER, Rule, conditions

__all__ = ["ACTIONS", "BUILT_IN", "REPOSITORY", "USER", "Rule", "conditions"]
