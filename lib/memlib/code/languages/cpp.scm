; What C++ adds to c.scm.

; Definitions

(class_specifier name: (_) @name body: (_) @body) @definition.class
(alias_declaration name: (_) @name type: (_) @type) @definition.type
; The names of an inline namespace belong to the one around it.
(namespace_definition . "namespace" name: (namespace_identifier) @name body: (_) @body) @definition.module
; `namespace a::b` opens `a` too.
(namespace_definition name: (nested_namespace_specifier) @name body: (_) @definition.module)
(namespace_definition name: (nested_namespace_specifier . (namespace_identifier) @name @definition.module))
(nested_namespace_specifier (nested_namespace_specifier . (namespace_identifier) @name @definition.module))

; A pure virtual method is a symbol, since calls through the interface can lead nowhere else.
(field_declaration declarator: (_) @_refine default_value: (number_literal)) @definition.function
(function_definition declarator: (_) @_refine (pure_virtual_clause)) @definition.function
(field_declaration type: (_) @returns default_value: (number_literal))
(field_declaration declarator: (_) @_refine @declaration.function !default_value)
(function_definition declarator: (_) @_refine @declaration.function [(default_method_clause) (delete_method_clause)])

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

; Scopes

[(for_range_loop) (if_statement) (while_statement) (catch_clause) (friend_declaration)] @scope
(lambda_expression) @scope.closure

; Names

[(using_declaration) (namespace_alias_definition)] @import
(optional_parameter_declaration type: (_) @type declarator: (_) @_refine @variable)
(for_range_loop type: (_) @type declarator: (_) @_refine @variable)
(structured_binding_declarator (identifier) @variable)
(lambda_capture_initializer left: (_) @variable)
(type_parameter_declaration (type_identifier) @variable)
(optional_type_parameter_declaration name: (_) @variable)

; Uses

(new_expression type: (_) @call !declarator)
(compound_literal_expression type: (_) @call)
(field_initializer . (_) @call)
(declaration
  type: (_) @call
  declarator: [
    (init_declarator value: [(argument_list) (initializer_list)])
    (function_declarator)
  ] @_refine)

(argument_list (qualified_identifier) @reference)
(pointer_expression argument: (qualified_identifier) @reference)
