; What TypeScript's grammar spells differently.

(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.method
(field_definition property: (_) @variable value: (_)? @value)
(class_heritage (_) @base)
(formal_parameters (identifier) @variable)
