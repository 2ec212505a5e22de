; What decides which files see each other.

(package_clause (package_identifier) @public)
(source_file (comment) @public (#match? @public "^//go:build "))

; Definitions

(function_declaration name: (identifier) @name body: (_)? @body) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (field_identifier) @name
  body: (_)? @body) @definition.method
(type_spec name: (type_identifier) @name type: (struct_type (field_declaration_list) @body)) @definition.struct
(type_spec name: (type_identifier) @name type: (interface_type "{" @body)) @definition.interface
; `type A B` has methods of its own and none of B's, so only an alias has a @type.
(type_spec name: (type_identifier) @name) @definition.type
(type_alias name: (type_identifier) @name type: (_) @type) @definition.type
(type_spec type: (interface_type (method_elem name: (field_identifier) @name) @definition.method))

(source_file
  (var_declaration
    (var_spec . name: (identifier) @name type: (_)? @type value: (expression_list . (_) @value)?) @definition.variable)
  (#not-eq? @name "_"))
(source_file
  (var_declaration
    (var_spec_list
      (var_spec . name: (identifier) @name type: (_)? @type value: (expression_list . (_) @value)?) @definition.variable))
  (#not-eq? @name "_"))
(source_file
  (const_declaration
    (const_spec . name: (identifier) @name type: (_)? @type value: (expression_list . (_) @value)?) @definition.variable)
  (#not-eq? @name "_"))
(source_file
  (_ [(var_spec "," . (identifier) @name @definition.variable)
      (const_spec "," . (identifier) @name @definition.variable)
      (var_spec_list (var_spec "," . (identifier) @name @definition.variable))])
  (#not-eq? @name "_"))

(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base))))
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @base .)))

; Of several results, only the first is followed.
(_ result: (_) @returns (#not-match? @returns "^[(]"))
(_ result: (parameter_list . (parameter_declaration type: (_) @returns)))

; Scopes

[(func_literal) (function_type)] @scope.closure
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case) (method_elem)] @scope

; Names

(import_spec) @import

(parameter_declaration name: (identifier) @variable type: (_) @type)
(variadic_parameter_declaration name: (identifier) @variable)
(type_parameter_declaration name: (identifier) @variable @generic type: (type_constraint . (_) @value .))
(type_parameter_declaration name: (identifier) @variable @generic)

(type_spec
  type: (struct_type (field_declaration_list (field_declaration name: (field_identifier) @variable type: (_) @type))))
(type_spec
  type: (struct_type
    (field_declaration_list
      (field_declaration
        !name
        type: [(type_identifier) @variable
               (qualified_type name: (_) @variable)
               (generic_type type: [(type_identifier) @variable (qualified_type name: (_) @variable)])] @type))))

(short_var_declaration
  left: (expression_list . (identifier) @variable)
  right: (expression_list . (_) @value)) @after
(short_var_declaration left: (expression_list (identifier) @variable)) @after
(statement_list
  (_ (var_spec . name: (identifier) @variable !type value: (expression_list . (_) @value)) @after))
(statement_list
  (_ [(var_spec name: (identifier) @variable type: (_)? @type) @after
      (const_spec name: (identifier) @variable type: (_)? @type) @after
      (var_spec_list (var_spec name: (identifier) @variable type: (_)? @type) @after)]))
(range_clause left: (expression_list "," . (identifier) @variable) ":=" right: (_) @item) @after
(range_clause left: (expression_list (identifier) @variable) ":=") @after
(receive_statement left: (expression_list (identifier) @variable) ":=") @after
(type_switch_statement alias: (expression_list (identifier) @variable) "{" @after)

; Uses

(call_expression function: (_) @call)
; `F[T](x)` reads as a conversion.
(type_conversion_expression type: (generic_type type: (_) @call))

(qualified_type) @reference
(type_identifier) @reference
(argument_list [(identifier) (selector_expression)] @reference)
(binary_expression [(identifier) (selector_expression)] @reference)
(unary_expression [(identifier) (selector_expression)] @reference)
(index_expression [(identifier) (selector_expression)] @reference)
(literal_value (literal_element [(identifier) (selector_expression)] @reference))
(keyed_element value: (literal_element [(identifier) (selector_expression)] @reference))
(return_statement (expression_list [(identifier) (selector_expression)] @reference))
(assignment_statement (expression_list [(identifier) (selector_expression)] @reference))
(_ right: (expression_list [(identifier) (selector_expression)] @reference))
(_ value: (expression_list [(identifier) (selector_expression)] @reference))
(range_clause right: [(identifier) (selector_expression)] @reference)
(if_statement condition: [(identifier) (selector_expression)] @reference)
(expression_switch_statement value: [(identifier) (selector_expression)] @reference)
