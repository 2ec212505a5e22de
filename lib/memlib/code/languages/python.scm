; Definitions

(decorated_definition
  (decorator [(identifier) @_decorator (attribute attribute: (identifier) @_decorator)])
  definition: (function_definition name: (identifier) @name) @definition.property
  (#match? @_decorator "property$"))
(function_definition name: (identifier) @name body: (_) @body) @definition.function
(class_definition name: (identifier) @name body: (_) @body) @definition.class
(assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @definition.variable

(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base))
; A type variable says less than the body does, and a setter's None would contradict its getter.
(function_definition
  return_type: (_) @returns
  (#not-eq? @returns "None")
  (#not-match? @returns "^[\"']?_?([A-Z]|T[A-Z_]\\w*|\\w*[a-z]T)[\"']?$"))
(return_statement (_) @result)

; Some versions of the grammar wrap a docstring in a statement.
(function_definition body: (block . (_) @doc) (#match? @doc "^[rRuU]?[\"']"))
(class_definition body: (block . (_) @doc) (#match? @doc "^[rRuU]?[\"']"))

; Scopes

(lambda) @scope.closure
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope

; Names

(parameters . (identifier) @self (#eq? @self "self"))
(parameters
  . (typed_parameter (identifier) @self type: (_) @_type)
  (#eq? @self "self")
  (#match? @_type "^[\"']?_?([A-Z]|T[A-Z_]\\w*|\\w*[a-z]T)[\"']?$"))
(parameters . (identifier) @self.type (#eq? @self.type "cls"))
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_parameter (identifier) @variable type: (_) @type)
(typed_default_parameter name: (identifier) @variable type: (_) @type)
(list_splat_pattern (identifier) @variable)
(dictionary_splat_pattern (identifier) @variable)
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(list_pattern (identifier) @variable)
(for_statement left: (identifier) @variable)
(for_in_clause left: (identifier) @variable)
(named_expression name: (identifier) @variable value: (_) @value)
(with_item (as_pattern . (_) @value.__enter__ alias: (as_pattern_target (identifier) @variable)))
(with_statement
  "async"
  (with_clause (with_item (as_pattern . (_) @value.__aenter__ alias: (as_pattern_target (identifier) @variable)))))
(except_clause (as_pattern alias: (as_pattern_target (identifier) @variable)) @value)
(as_pattern_target (identifier) @variable)
(as_pattern_target [(tuple (identifier) @variable) (list (identifier) @variable)])
(case_pattern (dotted_name . (identifier) @variable .))
(case_pattern (as_pattern (identifier) @variable))
(keyword_pattern (dotted_name . (identifier) @variable .))
(splat_pattern (identifier) @variable)
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)

(assignment
  left: (attribute object: (identifier) @receiver attribute: (identifier) @field)
  type: (_)? @type
  right: (_)? @value)
(pattern_list (attribute object: (identifier) @receiver attribute: (identifier) @field))

[(import_statement) (import_from_statement)] @import
(assignment left: (identifier) @_all right: [(list (string) @public) (tuple (string) @public)]
  (#eq? @_all "__all__"))
(augmented_assignment left: (identifier) @_all right: (list (string) @public) (#eq? @_all "__all__"))

; Uses

(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)
(raise_statement . [(identifier) (attribute)] @reference)

(argument_list [(identifier) (attribute)] @reference)
(keyword_argument value: [(identifier) (attribute)] @reference)
(default_parameter value: [(identifier) (attribute)] @reference)
(typed_default_parameter value: [(identifier) (attribute)] @reference)
(assignment right: [(identifier) (attribute)] @reference)
(pair [(identifier) (attribute)] @reference)
(list [(identifier) (attribute)] @reference)
(tuple [(identifier) (attribute)] @reference)
(set [(identifier) (attribute)] @reference)
(expression_list [(identifier) (attribute)] @reference)
(subscript [(identifier) (attribute)] @reference)
(return_statement [(identifier) (attribute)] @reference)
(binary_operator [(identifier) (attribute)] @reference)
(boolean_operator [(identifier) (attribute)] @reference)
(comparison_operator [(identifier) (attribute)] @reference)
(not_operator [(identifier) (attribute)] @reference)
(conditional_expression [(identifier) (attribute)] @reference)
(interpolation [(identifier) (attribute)] @reference)
(yield [(identifier) (attribute)] @reference)
(assert_statement [(identifier) (attribute)] @reference)
(list_splat [(identifier) (attribute)] @reference)
(dictionary_splat [(identifier) (attribute)] @reference)
(lambda body: [(identifier) (attribute)] @reference)
(augmented_assignment right: [(identifier) (attribute)] @reference)
(with_item value: [(identifier) (attribute)] @reference)
(elif_clause condition: [(identifier) (attribute)] @reference)
(while_statement condition: [(identifier) (attribute)] @reference)
(if_statement condition: [(identifier) (attribute)] @reference)
(for_statement right: [(identifier) (attribute)] @reference)
(for_in_clause right: [(identifier) (attribute)] @reference)
(except_clause [(identifier) (attribute)] @reference)
(as_pattern . [(identifier) (attribute)] @reference)
(type [(identifier) (attribute)] @reference)
(generic_type (identifier) @reference)
