; Definitions

(class_declaration name: (_) @name body: (_) @body) @definition.class
(record_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(method_declaration name: (_) @name body: (_)? @body) @definition.function
(constructor_declaration name: (_) @name body: (_) @body) @definition.function
(compact_constructor_declaration name: (_) @name body: (_) @body) @definition.function

; An anonymous class goes by the name of its base, and its scope keeps that name to itself.
(object_creation_expression
  type: [
    (type_identifier) @name.unbound
    (scoped_type_identifier (type_identifier) @name.unbound .)
    (generic_type [(type_identifier) @name.unbound (scoped_type_identifier (type_identifier) @name.unbound .)])
  ] @base
  (class_body) @definition.class)
(object_creation_expression (class_body)) @scope
(enum_declaration name: (_) @base body: (enum_body (enum_constant name: (_) @name body: (_) @definition.class)))

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(method_declaration type: (_) @returns)

; Scopes

[
  (block) (switch_block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
  (switch_rule)
] @scope
(lambda_expression) @scope.closure

; Names

(package_declaration [(identifier) (scoped_identifier)] @public)
(import_declaration) @import

(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable)
  (#not-eq? @type "var"))
(local_variable_declaration type: (_) @_type declarator: (variable_declarator name: (_) @variable value: (_) @value)
  (#eq? @_type "var"))
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @variable))
(enum_declaration name: (_) @type body: (enum_body (enum_constant name: (_) @variable)))
(formal_parameter type: (_) @type name: (_) @variable)
(spread_parameter (variable_declarator name: (_) @variable))
(catch_formal_parameter (catch_type) @type name: (_) @variable)
(enhanced_for_statement type: (_) @type name: (_) @variable)
(resource type: (_) @type name: (_) @variable (#not-eq? @type "var"))
(resource type: (_) @_type name: (_) @variable value: (_) @value (#eq? @_type "var"))
(instanceof_expression right: (_) @type name: (_) @variable)
(type_pattern . (_) @type (identifier) @variable)
(record_pattern_component . (_) @type (identifier) @variable)
(lambda_expression parameters: (identifier) @variable)
(inferred_parameters (identifier) @variable)
(type_parameter (type_identifier) @variable)

; Uses

(method_invocation !object name: (_) @call)
(method_invocation object: (_) @receiver name: (_) @call)
(object_creation_expression . type: (_) @call)
(explicit_constructor_invocation constructor: (_) @call)
(method_reference . (_) @receiver (identifier) @reference)
(method_reference . (_) @reference "new")

(marker_annotation name: (identifier) @reference)
(annotation name: (identifier) @reference)
(field_access object: (identifier) @reference (#match? @reference "^[A-Z]"))
(local_variable_declaration type: (_) @reference)
(field_declaration type: (_) @reference)
(formal_parameter type: (_) @reference)
(method_declaration type: (_) @reference)
(enhanced_for_statement type: (_) @reference)
(cast_expression type: (_) @reference)
(instanceof_expression right: (_) @reference)
(array_type element: (_) @reference)
(type_arguments (_) @reference)
(catch_type (_) @reference)
(throws (_) @reference)
(class_literal (_) @reference)
