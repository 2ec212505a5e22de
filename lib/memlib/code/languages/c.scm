; C++ uses this too. declarators.py finds the name in each @_refine, and drops the patterns that do not apply.

; Definitions

(function_definition declarator: (_) @_refine body: (_) @body) @definition.function
(declaration declarator: (_) @_refine @declaration.function)
(declaration type: (_) @type declarator: (_) @_refine) @definition.variable
(struct_specifier name: (_) @name body: (_) @body) @definition.struct
(union_specifier name: (_) @name body: (_) @body) @definition.struct
(enum_specifier name: (_) @name body: (_) @body) @definition.enum
(type_definition type: (_ body: (_) @body) @type declarator: (_) @_refine) @definition.struct
(type_definition type: (_) @type declarator: (_) @_refine) @definition.type
(preproc_function_def name: (_) @name value: (_)? @body) @definition.macro
(preproc_def name: (_) @name value: (_)) @definition.macro

(function_definition type: (_) @returns)

; Scopes

[(compound_statement) (for_statement)] @scope
(function_declarator declarator: (parenthesized_declarator (pointer_declarator)) parameters: (_) @scope)
(type_definition declarator: (_) @scope)

; Names

(preproc_include) @import
(declaration type: (_) @type declarator: (_) @_refine @variable)
(field_declaration type: (_) @type declarator: (_) @_refine @variable)
(parameter_declaration type: (_) @type declarator: (_) @_refine @variable)
(enumerator name: (_) @variable)

; Uses

(call_expression function: (_) @call)

(argument_list (identifier) @reference)
(initializer_list (identifier) @reference)
(initializer_pair value: (identifier) @reference)
(init_declarator value: (identifier) @reference)
(assignment_expression (identifier) @reference)
(binary_expression (identifier) @reference)
(conditional_expression (identifier) @reference)
(return_statement (identifier) @reference)
(pointer_expression argument: (identifier) @reference)
(cast_expression value: (identifier) @reference)
(subscript_expression argument: (identifier) @reference)
(field_expression argument: (identifier) @reference)
(case_statement value: (identifier) @reference)
(declaration type: (_) @reference)
(field_declaration type: (_) @reference)
(parameter_declaration type: (_) @reference)
(function_definition type: (_) @reference)
(type_descriptor type: (_) @reference)
(struct_specifier name: (_) @reference !body)

; The grammar leaves a comment in a macro's body unmarked.
((preproc_arg) @remark (#match? @remark "/[/*]"))
