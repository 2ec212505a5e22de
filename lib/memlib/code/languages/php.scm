; Definitions

(class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(trait_declaration name: (_) @name body: (_) @body) @definition.trait
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(anonymous_class "class" @name.unbound body: (_) @body) @definition.class
(function_definition name: (_) @name body: (_) @body) @definition.function @returns
(method_declaration name: (_) @name body: (_)? @body) @definition.function @returns
(const_element . (name) @name) @definition.constant

(base_clause [(name) (qualified_name)] @base)
(class_interface_clause [(name) (qualified_name)] @base)
(class_interface_clause) @contracts
(use_declaration [(name) (qualified_name)] @base @mixin)
(return_statement (_) @result)

; Scopes. A block is none.

[(anonymous_function) (arrow_function)] @scope.closure
(anonymous_class) @scope

; Names. A @type that is a whole declaration has the type that it or its doc comment gives.

(namespace_definition name: (_) @public)
[(namespace_use_clause) (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import

(property_declaration (property_element (variable_name) @variable @unset)) @type
(property_promotion_parameter name: (variable_name) @variable @field) @type
(simple_parameter name: (variable_name) @variable) @type
(variadic_parameter name: (variable_name) @variable)
(catch_clause type: (_) @type name: (_) @variable)
(assignment_expression left: (variable_name) @variable right: (_) @value)
(reference_assignment_expression left: (variable_name) @variable)
(assignment_expression
  left: (member_access_expression object: (variable_name) @_this name: (name) @field)
  right: (_) @value
  (#eq? @_this "$this"))
(foreach_statement . (_) @item . [(variable_name) @variable (pair (variable_name) @variable .)])
(pair . (variable_name) @variable)
(foreach_statement (by_ref (variable_name) @variable))
(list_literal (variable_name) @variable)

; Uses

(function_call_expression function: (_) @call)
(member_call_expression object: (_) @receiver name: (name) @call)
(nullsafe_member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)
(object_creation_expression . [(name) (qualified_name)] @call)

(named_type (_) @reference)
(attribute . (_) @reference)
(class_constant_access_expression) @reference
(scoped_property_access_expression scope: (_) @reference)
(binary_expression "instanceof" right: (_) @reference)
