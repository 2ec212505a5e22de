(binding attrpath: (_) @name expression: (function_expression)) @definition.function
(binding attrpath: (_) @name) @definition.constant
; What is in a list has no name of its own.
(list_expression) @scope
