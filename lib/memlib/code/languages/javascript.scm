; What JavaScript and TypeScript have in common.

; Definitions

([(function_declaration name: (_) @name body: (_) @body)
  (generator_function_declaration name: (_) @name body: (_) @body)] @definition.function)
(class_declaration name: (_) @name body: (_) @body) @definition.class
(class_body (method_definition "get" name: (_) @name.unbound body: (_) @body) @definition.property)
(class_body (method_definition name: (_) @name.unbound body: (_) @body) @definition.method)

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]
    @function) @definition.function
(variable_declarator name: (identifier) @name value: (class body: (_) @body) @function) @definition.class
(variable_declarator name: (identifier) @name value: (object) @body @value) @definition.object
(variable_declarator name: (identifier) @name value: (_)? @value) @definition.variable

(object (method_definition name: (_) @name body: (_) @body) @definition.method) @holder
(object
  (pair
    key: (property_identifier) @name
    value: [(function_expression body: (_) @body) (arrow_function "=>" @arrow body: (_) @body)] @function)
  @definition.method) @holder
(object (shorthand_property_identifier) @variable @value) @holder
(object
  (pair key: (property_identifier) @variable value: [(identifier) (member_expression) (new_expression)] @value))
  @holder

(export_statement
  "default" @name.unbound
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function) @definition.function
(export_statement "default" @name.unbound value: (class body: (_) @body) @function) @definition.class
(export_statement "default" @name.unbound value: (object) @body) @definition.object

[(function_declaration) (generator_function_declaration)] @definition.function @detached
(variable_declarator name: (identifier) value: (function_expression) @detached) @definition.function

; CommonJS and prototypes

(assignment_expression
  left: (member_expression property: (_) @name) @_left
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function
  (#eq? @_left "module.exports")) @definition.function
(assignment_expression
  left: (member_expression property: (_) @name) @_left
  right: (class body: (_) @body) @function
  (#eq? @_left "module.exports")) @definition.class
(assignment_expression
  left: (member_expression property: (_) @name) @_left
  right: (object) @body
  (#eq? @_left "module.exports")) @definition.object
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name.unbound)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function
  (#any-of? @_exports "exports" "module.exports")) @definition.function
(assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name.unbound)
  right: (function_expression body: (_) @body) @function
  (#eq? @_prototype "prototype")) @definition.method
(program
  (expression_statement
    (assignment_expression
      left: (member_expression object: (identifier) @owner property: (_) @name.unbound)
      right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)] @function)
    @definition.method)
  (#not-match? @owner "^(exports|module)$"))

(return_statement (_) @result)
(arrow_function body: [(call_expression) (new_expression) (identifier) (member_expression)] @result)

; Scopes

(arrow_function) @scope.closure
[(function_expression) (generator_function) (class)] @scope.function
[(for_statement) (for_in_statement) (catch_clause) (switch_body) (else_clause) (finally_clause)] @scope
(if_statement consequence: (statement_block) @scope)
(while_statement body: (statement_block) @scope)
(try_statement body: (statement_block) @scope)
(variable_declaration (variable_declarator name: (identifier) @hoisted))

; Names

(arrow_function parameter: (identifier) @variable)
(function_expression name: (identifier) @variable)
(catch_clause parameter: (identifier) @variable)
(for_in_statement left: (identifier) @variable)
(array_pattern (identifier) @variable)
(rest_pattern (identifier) @variable)
(assignment_pattern left: (identifier) @variable)
(pair_pattern value: (identifier) @variable)
(shorthand_property_identifier_pattern) @variable
(variable_declarator
  name: (object_pattern
    [(shorthand_property_identifier_pattern) @variable @member
     (pair_pattern key: (property_identifier) @member value: (identifier) @variable)])
  value: (_) @value)
(assignment_expression left: (identifier) @assigned right: (_) @value)
(augmented_assignment_expression left: (identifier) @assigned right: (_) @value)
(assignment_expression left: (member_expression object: (this) property: (_) @field) right: (_) @value)

; Imports and exports

[(import_statement) (export_statement source: (_)) (call_expression function: (import))] @import
(call_expression function: (identifier) @_require (#eq? @_require "require")) @import

(export_statement declaration: (_) @exported)
(export_statement declaration: (_ (variable_declarator) @exported))
(export_statement "default" declaration: (_) @exported.default)
(export_statement value: [(arrow_function) (function_expression) (class) (object)]) @exported.default
(export_statement value: (_) @export.default)
(export_statement (export_clause (export_specifier name: (_) @value alias: (_) @export)) !source)
(export_statement (export_clause (export_specifier name: (_) @export !alias)) !source)

(assignment_expression left: (member_expression) @_left right: (_) @export.whole (#eq? @_left "module.exports"))
(assignment_expression
  left: (member_expression property: (_) @export.whole) @_left
  right: [(arrow_function) (function_expression) (class) (object)]
  (#eq? @_left "module.exports"))
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @export)
  right: (_) @value
  (#any-of? @_exports "exports" "module.exports"))
(assignment_expression
  left: (member_expression object: (_) @_exports)
  (#any-of? @_exports "exports" "module.exports")) @exported

; Uses

(call_expression function: (_) @call)
(new_expression constructor: (_) @call)
(decorator [(identifier) (member_expression)] @call)

(arguments [(identifier) (member_expression)] @reference)
(array [(identifier) (member_expression)] @reference)
(pair value: [(identifier) (member_expression)] @reference)
(shorthand_property_identifier) @reference
(variable_declarator value: [(identifier) (member_expression)] @reference)
(assignment_expression right: [(identifier) (member_expression)] @reference)
(assignment_pattern right: [(identifier) (member_expression)] @reference)
(return_statement [(identifier) (member_expression)] @reference)
(arrow_function body: [(identifier) (member_expression)] @reference)
(binary_expression [(identifier) (member_expression)] @reference)
(unary_expression [(identifier) (member_expression)] @reference)
(ternary_expression [(identifier) (member_expression)] @reference)
(parenthesized_expression [(identifier) (member_expression)] @reference)
(subscript_expression [(identifier) (member_expression)] @reference)
(spread_element [(identifier) (member_expression)] @reference)
(template_substitution [(identifier) (member_expression)] @reference)
(switch_case value: [(identifier) (member_expression)] @reference)
(for_in_statement right: [(identifier) (member_expression)] @reference)
