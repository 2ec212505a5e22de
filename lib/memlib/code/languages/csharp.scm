; Definitions

(class_declaration name: (_) @name @_refine) @definition.class
(record_declaration name: (_) @name @_refine) @definition.class
(struct_declaration name: (_) @name @_refine) @definition.struct
(interface_declaration name: (_) @name @_refine) @definition.interface
(enum_declaration name: (_) @name @_refine) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(method_declaration returns: (_) @returns name: (_) @name parameters: (_) @parameters @_refine) @definition.function
(local_function_statement type: (_) @returns name: (_) @name parameters: (_) @parameters @_refine) @definition.function
(constructor_declaration name: (_) @name.unbound parameters: (_) @parameters @_refine) @definition.function
(operator_declaration operator: _ @name.unbound parameters: (_) @_refine) @definition.function
(conversion_operator_declaration type: (_) @name.unbound parameters: (_) @_refine) @definition.function
(destructor_declaration "~" @name.unbound parameters: (_) @_refine) @definition.function
(property_declaration type: (_) @returns name: (_) @name @_refine) @definition.property
(indexer_declaration type: (_) @returns "this" @name.unbound parameters: (_) @_refine) @definition.property
(event_declaration type: (_) @returns name: (_) @name @_refine) @definition.property

(base_list [(identifier) (generic_name) (qualified_name)] @base)
(primary_constructor_base_type type: (_) @base)

; Scopes

[(block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_section) (switch_expression_arm)] @scope
[(lambda_expression) (anonymous_method_expression) (query_expression)] @scope.closure

; Names

[(namespace_declaration) (file_scoped_namespace_declaration)] @public
(compilation_unit [(class_declaration) (struct_declaration) (interface_declaration) (record_declaration)] @public)
(using_directive) @import

(variable_declaration type: (_) @type (variable_declarator name: (_) @variable) @_refine)
(parameter name: (_) @variable @_refine)
(parameter_list type: (_) @type . name: (_) @variable)
(implicit_parameter) @variable
(foreach_statement type: (_) @type left: (identifier) @variable right: (_) @item)
(catch_declaration type: (_) @type name: (_) @variable)
(declaration_pattern type: (_) @type name: (_) @variable)
(declaration_expression type: (_) @type name: (_) @variable)
(recursive_pattern name: (_) @variable @_refine)
(parenthesized_variable_designation name: (_) @variable)
(from_clause name: (_) @variable)
(let_clause . (identifier) @variable)
(enum_member_declaration name: (_) @variable)
(type_parameter name: (_) @variable @generic)

; Uses

(invocation_expression function: (_) @call arguments: (_) @arguments)
(object_creation_expression type: (_) @call @type arguments: (_)? @arguments)
(implicit_object_creation_expression "new" @call (argument_list) @arguments)
(constructor_initializer ":" @call (argument_list) @arguments)

(attribute name: (_) @reference @type)
(argument [(identifier) (member_access_expression)] @reference .)
(variable_declarator (identifier) [(identifier) (member_access_expression)] @reference)
(assignment_expression right: [(identifier) (member_access_expression)] @reference)
(assignment_expression left: (member_access_expression) @reference)
(expression_statement (assignment_expression left: (identifier) @reference))
(return_statement [(identifier) (member_access_expression)] @reference)
(arrow_expression_clause [(identifier) (member_access_expression)] @reference)
(binary_expression [(identifier) (member_access_expression)] @reference)
(prefix_unary_expression [(identifier) (member_access_expression)] @reference)
(conditional_expression [(identifier) (member_access_expression)] @reference)
(if_statement condition: [(identifier) (member_access_expression)] @reference)
(foreach_statement right: [(identifier) (member_access_expression)] @reference)
(element_access_expression expression: [(identifier) (member_access_expression)] @reference)
(interpolation [(identifier) (member_access_expression)] @reference)
(constant_pattern [(identifier) (member_access_expression)] @reference)

[
  (variable_declaration type: (_) @reference @type)
  (parameter type: (_) @reference @type)
  (method_declaration returns: (_) @reference @type)
  (property_declaration type: (_) @reference @type)
  (cast_expression type: (_) @reference @type)
  (as_expression right: (_) @reference @type)
  (typeof_expression type: (_) @reference @type)
  (declaration_pattern type: (_) @reference @type)
  (catch_declaration type: (_) @reference @type)
  (type_parameter_constraint type: (_) @reference @type)
  (type_argument_list (_) @reference @type)
]
