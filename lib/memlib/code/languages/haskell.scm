(declarations (signature name: (_) @name) @definition.function @chief)
(class_declarations (signature name: (_) @name) @definition.function @chief)
(declarations [(function name: (_) @name) (function . (infix operator: (_) @name)) (bind name: (_) @name)] @definition.function)
(class_declarations [(function name: (_) @name) (function . (infix operator: (_) @name)) (bind name: (_) @name)] @definition.function)
(instance_declarations [(function name: (_) @name) (function . (infix operator: (_) @name)) (bind name: (_) @name)] @definition.function)
(declarations [(data_type name: (_) @name) (newtype name: (_) @name) (type_synomym name: (_) @name) (type_family name: (_) @name)] @definition.type)
(class name: (_) @name) @definition.class
(instance name: (_)) @definition.class @name
