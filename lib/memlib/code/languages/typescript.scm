; Definitions

(abstract_class_declaration name: (_) @name body: (_) @body) @definition.class
(interface_declaration name: (_) @name body: (_) @body) @definition.interface
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(type_alias_declaration name: (_) @name value: (_) @type) @definition.type
(internal_module name: (identifier) @name body: (_) @body) @definition.module
(function_signature name: (_) @name) @definition.function
(abstract_method_signature name: (_) @name) @definition.method
(class_body (method_signature name: (_) @name) @definition.method)
(interface_body (method_signature name: (_) @name) @definition.method)
(type_alias_declaration value: (object_type (method_signature name: (_) @name) @definition.method))
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.method
(variable_declarator name: (identifier) @name type: (_) @type) @definition.variable

(extends_clause value: (_) @base)
(implements_clause) @contracts
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
[(function_declaration return_type: (_) @returns)
 (function_expression return_type: (_) @returns)
 (function_signature return_type: (_) @returns)
 (arrow_function return_type: (_) @returns)
 (method_definition return_type: (_) @returns)
 (method_signature return_type: (_) @returns)
 (abstract_method_signature return_type: (_) @returns)]

; Scopes

[(function_type) (constructor_type) (call_signature) (construct_signature) (method_signature)] @scope.closure

; Names

(public_field_definition name: (_) @variable type: (_)? @type value: (_)? @value)
(interface_body (property_signature name: (_) @variable type: (_) @type))
(required_parameter pattern: (identifier) @variable type: (_)? @type)
(optional_parameter pattern: (identifier) @variable type: (_)? @type)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @field)
(type_parameter name: (_) @variable)

; Exports

(export_statement (ambient_declaration (_) @exported))
(export_statement (ambient_declaration (_ (variable_declarator) @exported)))
(export_statement "=" (_) @export.whole)

; Uses

(type_annotation [(type_identifier) (nested_type_identifier)] @reference)
(type_arguments [(type_identifier) (nested_type_identifier)] @reference)
(generic_type name: (_) @reference)
(union_type [(type_identifier) (nested_type_identifier)] @reference)
(intersection_type [(type_identifier) (nested_type_identifier)] @reference)
(array_type [(type_identifier) (nested_type_identifier)] @reference)
(function_type return_type: [(type_identifier) (nested_type_identifier)] @reference)
(constraint [(type_identifier) (nested_type_identifier)] @reference)
(type_alias_declaration value: [(type_identifier) (nested_type_identifier)] @reference)
(as_expression [(identifier) (type_identifier) (nested_type_identifier)] @reference)
(type_query (identifier) @reference)
