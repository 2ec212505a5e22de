(class_definition name: (_) @name body: (_) @body) @definition.class
(mixin_declaration (identifier) @name (class_body) @body) @definition.class
(extension_declaration name: (_) @name body: (_) @body) @definition.class
(enum_declaration name: (_) @name body: (_) @body) @definition.enum
(type_alias "typedef" . (type_identifier) @name . ["=" (type_parameters)]) @definition.type
(static_final_declaration . (identifier) @name) @definition.constant
(declaration (initialized_identifier_list (initialized_identifier . (identifier) @name))) @definition.field
(program (initialized_identifier_list (initialized_identifier . (identifier) @name) @definition.variable))

; A body follows its signature and is no part of it, so each is a definition of the name.
(program [(function_signature) (getter_signature) (setter_signature)] @definition.function @name @chief)
(method_signature) @definition.function @name @chief
(declaration [(function_signature) (getter_signature) (setter_signature) (operator_signature) (constructor_signature)
  (constant_constructor_signature) (redirecting_factory_constructor_signature)] @name) @definition.function @chief
(program (function_body) @definition.function @_refine)
(class_body (function_body) @definition.function @_refine)
(extension_body (function_body) @definition.function @_refine)
(enum_body (function_body) @definition.function @_refine)
