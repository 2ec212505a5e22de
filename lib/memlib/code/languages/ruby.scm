; Definitions

(program
  (class name: (constant) @name body: (_)? @body) @definition.extension
  (#any-of? @name
    "Object" "Class" "Module" "String" "Symbol" "Array" "Hash" "Set" "Range" "Regexp" "Numeric" "Integer" "Float" "Proc"
    "NilClass" "TrueClass" "FalseClass" "Time" "Date" "DateTime" "File" "IO" "Dir" "Pathname" "Struct" "Exception"))
(class name: (_) @name body: (_)? @body) @definition.class
(module name: (_) @name body: (_)? @body) @definition.mixin
(method name: (_) @name.unbound @_refine body: (_)? @body) @definition.function
(singleton_method object: (_) @static name: (_) @name.unbound @_refine body: (_)? @body) @definition.function
(assignment
  left: (constant) @name
  right: (call receiver: (constant) @_maker method: (identifier) @_make)
  (#any-of? @_maker "Class" "Struct" "Data")
  (#any-of? @_make "new" "define")) @definition.class
(assignment left: (constant) @name right: (_) @result) @definition.constant
(call
  !receiver
  method: (identifier) @_attribute
  arguments: (argument_list (simple_symbol) @name.unbound @_refine @definition.function)
  (#any-of? @_attribute "attr_reader" "attr_writer" "attr_accessor" "attr"))
(call
  !receiver
  method: (identifier) @_alias
  arguments: (argument_list . (simple_symbol) @name.unbound @_refine)
  (#eq? @_alias "alias_method")) @definition.function
(alias name: (_) @name.unbound @_refine) @definition.function

(superclass (_) @base)
(call
  !receiver
  method: (identifier) @_mix
  arguments: (argument_list [(constant) (scope_resolution)] @base @mixin)
  (#any-of? @_mix "include" "prepend"))
(call
  !receiver
  method: (identifier) @static
  arguments: (argument_list [(constant) (scope_resolution)] @base @mixin)
  (#eq? @static "extend"))

(return (argument_list (_) @result))

; Scopes

[(block) (do_block) (lambda)] @scope.closure

; Names. An assignment in a block changes the variable outside it, if there is one.

(call !receiver method: (identifier) @_load (#any-of? @_load "require" "require_relative" "load" "autoload")) @import

(assignment left: (identifier) @variable right: (_) @value)
(operator_assignment left: (identifier) @variable right: (_) @value)
(assignment left: (instance_variable) @field right: (_) @value)
(operator_assignment left: (instance_variable) @field right: (_) @value)
(left_assignment_list (instance_variable) @field)
[
  (method_parameters (identifier) @variable)
  (block_parameters (identifier) @variable)
  (lambda_parameters (identifier) @variable)
  (destructured_parameter (identifier) @variable)
  (optional_parameter name: (_) @variable)
  (keyword_parameter name: (_) @variable)
  (splat_parameter name: (_) @variable)
  (hash_splat_parameter name: (_) @variable)
  (block_parameter name: (_) @variable)
  (left_assignment_list (identifier) @variable)
  (destructured_left_assignment (identifier) @variable)
  (rest_assignment (identifier) @variable)
  (exception_variable (identifier) @variable)
  (for pattern: (identifier) @variable)
  (in_clause pattern: (identifier) @variable)
  (array_pattern (identifier) @variable)
  (as_pattern name: (_) @variable)
  (keyword_pattern key: (hash_key_symbol) @variable !value)
]

[(assignment left: (identifier) @outer) (operator_assignment left: (identifier) @outer)]

; Uses. A name that is no variable is a call, with or without arguments.

[(identifier) (super)] @call @_refine
[(constant) (scope_resolution)] @reference @_refine
; As in `before_action :sign_in`
(body_statement
  (call !receiver method: (_) @_macro arguments: (argument_list (simple_symbol) @reference))
  (#not-match? @_macro "^(attr|private|protected|public|module_function)"))
