(function_declaration name: (_) @name) @definition.function
(assignment_statement (variable_list . name: (_) @name) (expression_list . value: (function_definition))) @definition.function
(field name: (identifier) @name value: (function_definition)) @definition.function
(chunk (variable_declaration (assignment_statement
  (variable_list . name: (identifier) @name) (expression_list . value: (_) @_value)) @definition.constant)
  (#not-match? @_value "^require\\b"))
(chunk (assignment_statement (variable_list . name: (_) @name)) @definition.constant)
