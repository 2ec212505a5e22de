; The grammar names few fields, so `_refine` finds the parts of a declaration.

; Definitions. What a companion holds belongs to its class.

(class_declaration "interface" (type_identifier) @name @_refine) @definition.interface
(class_declaration "enum" (type_identifier) @name @_refine) @definition.enum
(class_declaration (type_identifier) @name @_refine) @definition.class
(object_declaration (type_identifier) @name @_refine) @definition.class
(object_literal "object" @name.unbound @_refine) @definition.class
(enum_entry (simple_identifier) @name (class_body) @body) @definition.class
(type_alias (type_identifier) @name (user_type) @type) @definition.type
(function_declaration (simple_identifier) @name @_refine . (function_value_parameters)) @definition.function
(secondary_constructor "constructor" @name.unbound @_refine) @definition.function
(property_declaration (variable_declaration (simple_identifier) @name) @_refine (getter)) @definition.property
(source_file (property_declaration (variable_declaration (simple_identifier) @name) @_refine) @definition.variable)

(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])

; Scopes

[
  (control_structure_body) (for_statement) (catch_block) (when_expression) (when_entry) (if_expression) (object_literal) (anonymous_initializer) (setter)
] @scope
[(lambda_literal) (anonymous_function)] @scope.closure

; Names

(package_header (identifier) @public)
(import_header) @import

(variable_declaration (simple_identifier) @variable) @_refine
(parameter (simple_identifier) @variable) @_refine
(class_parameter (simple_identifier) @variable . [(user_type) (nullable_type) (function_type) (parenthesized_type)] @type)
(parameter_with_optional_type (simple_identifier) @variable)
(catch_block (simple_identifier) @variable . (_) @type)
(type_parameter (type_identifier) @variable)
(enum_entry (simple_identifier) @variable) @_refine
(lambda_literal "{" @variable @_refine)
; A test of a variable's type declares it anew.
(when_entry . (when_condition (type_test "is" (user_type) @type) @variable) . "->")
(if_expression (check_expression . (simple_identifier) @variable "is" (user_type) @type))

; Uses

(call_expression . (_) @call @_refine)
(infix_expression . (_) @receiver . (simple_identifier) @call)
(delegation_specifier (constructor_invocation (user_type) @call @type (value_arguments) @arguments))
(constructor_delegation_call ["this" "super"] @call (value_arguments) @arguments)

(user_type) @reference @type
(callable_reference) @reference
(interpolated_identifier) @reference
[
  (value_argument [(simple_identifier) (navigation_expression)] @reference .)
  (property_declaration [(simple_identifier) (navigation_expression)] @reference)
  (assignment [(simple_identifier) (navigation_expression)] @reference)
  (jump_expression [(simple_identifier) (navigation_expression)] @reference)
  (function_body [(simple_identifier) (navigation_expression)] @reference)
  (statements [(simple_identifier) (navigation_expression)] @reference)
  (if_expression [(simple_identifier) (navigation_expression)] @reference)
  (when_condition [(simple_identifier) (navigation_expression)] @reference)
  (equality_expression [(simple_identifier) (navigation_expression)] @reference)
  (comparison_expression [(simple_identifier) (navigation_expression)] @reference)
  (additive_expression [(simple_identifier) (navigation_expression)] @reference)
  (elvis_expression [(simple_identifier) (navigation_expression)] @reference)
]
