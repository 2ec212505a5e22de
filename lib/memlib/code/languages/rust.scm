; Definitions

(function_item name: (identifier) @name body: (_) @body) @definition.function
(function_signature_item name: (identifier) @name) @definition.function
(struct_item name: (_) @name body: (field_declaration_list)? @body) @definition.struct
(union_item name: (_) @name body: (_) @body) @definition.struct
(enum_item name: (_) @name body: (_) @body) @definition.enum
(trait_item name: (_) @name body: (_) @body) @definition.trait
(type_item name: (_) @name type: (_) @type) @definition.type
(mod_item name: (_) @name body: (_) @body) @definition.module
(macro_definition name: (_) @name) @definition.macro
(const_item name: (_) @name type: (_) @type (#not-eq? @name "_")) @definition.variable
(static_item name: (_) @name type: (_) @type) @definition.variable

(impl_item type: (_) @owner) @scope.owner
(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(function_item return_type: (_) @returns)
(function_signature_item return_type: (_) @returns)

; Scopes

[(closure_expression) (function_type)] @scope.closure
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

; Names

[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
(mod_item body: (_) @import)

(type_parameter name: (_) @variable @generic bounds: (trait_bounds . (_) @value))
(type_parameter name: (_) @variable @generic)

(struct_item body: (field_declaration_list (field_declaration name: (_) @variable type: (_) @type)))
(struct_item body: (ordered_field_declaration_list type: (_) @variable @type))

(parameter pattern: (identifier) @variable type: (_) @type)
(closure_parameters (identifier) @variable)

(let_declaration pattern: (identifier) @variable type: (_) @type) @after
(let_declaration pattern: (identifier) @variable value: (_)? @value) @after
(for_expression pattern: (identifier) @variable value: (_) @item @after)
([(let_declaration pattern: (tuple_struct_pattern type: (_) @_case . (identifier) @variable .) value: (_) @item)
  (let_condition pattern: (tuple_struct_pattern type: (_) @_case . (identifier) @variable .) value: (_) @item)] @after
  (#match? @_case "^(Some|Ok)$")
  (#match? @variable "^[^A-Z]"))
(match_expression
  value: (_) @item
  body: (match_block
    (match_arm pattern: (match_pattern . (tuple_struct_pattern type: (_) @_case . (identifier) @variable .) @after)))
  (#match? @_case "^(Some|Ok)$")
  (#match? @variable "^[^A-Z]"))

; In a pattern, a capital marks a constant or a variant.
([(tuple_pattern (identifier) @variable @after)
  (tuple_struct_pattern (identifier) @variable @after)
  (slice_pattern (identifier) @variable @after)
  (or_pattern (identifier) @variable @after)
  (ref_pattern (identifier) @variable @after)
  (mut_pattern (identifier) @variable @after)
  (reference_pattern (identifier) @variable @after)
  (captured_pattern (identifier) @variable @after)
  (field_pattern [(identifier) (shorthand_field_identifier)] @variable @after)
  (match_pattern . (identifier) @variable @after)
  (let_condition pattern: (identifier) @variable @after)]
  (#match? @variable "^[^A-Z]"))

; Uses

(call_expression function: (_) @call)
(macro_invocation "!" @call)
; A macro's arguments are only tokens, so a call among them is read backwards from its parenthesis.
; With `(identifier) .` before the inner tree, tree-sitter 0.25 and 0.26 miss most of them.
(token_tree (token_tree "(" @call))

[(type_identifier) (scoped_type_identifier)] @reference
(tuple_struct_pattern type: (_) @reference)
(match_pattern [(identifier) (scoped_identifier)] @reference)
(or_pattern [(identifier) (scoped_identifier)] @reference)
(arguments [(identifier) (scoped_identifier)] @reference)
(array_expression [(identifier) (scoped_identifier)] @reference)
(tuple_expression [(identifier) (scoped_identifier)] @reference)
(binary_expression [(identifier) (scoped_identifier)] @reference)
(index_expression [(identifier) (scoped_identifier)] @reference)
(return_expression [(identifier) (scoped_identifier)] @reference)
(block [(identifier) (scoped_identifier)] @reference)
(assignment_expression right: [(identifier) (scoped_identifier)] @reference)
([(let_declaration value: [(identifier) (scoped_identifier)] @reference)
  (field_initializer value: [(identifier) (scoped_identifier)] @reference)
  (match_arm value: [(identifier) (scoped_identifier)] @reference)
  (reference_expression value: [(identifier) (scoped_identifier)] @reference)
  (const_item value: [(identifier) (scoped_identifier)] @reference)])
