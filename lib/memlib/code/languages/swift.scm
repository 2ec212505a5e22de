; Definitions

(class_declaration declaration_kind: "extension" name: (_) @name body: (_) @body) @definition.extension
(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body) @definition.struct @_refine
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @definition.enum @_refine
(class_declaration name: (_) @name body: (_) @body) @definition.class @_refine
(protocol_declaration name: (_) @name body: (_) @body) @definition.interface @_refine
(typealias_declaration "typealias" . (type_identifier) @name "=" . (_) @type) @definition.type
([(function_declaration "func" . _ @name) (protocol_function_declaration "func" . _ @name)]
  @definition.function @parameters @_refine)
(init_declaration "init" @name.unbound) @definition.function @parameters @_refine
(deinit_declaration "deinit" @name.unbound) @definition.function @_refine
(subscript_declaration "subscript" @name.unbound) @definition.function @_refine
(property_declaration
  name: (pattern bound_identifier: (_) @name)
  (type_annotation) @returns
  computed_value: (_) @body) @definition.property
(protocol_property_declaration name: (pattern bound_identifier: (_) @name) (type_annotation) @returns) @definition.property
(source_file (property_declaration name: (pattern bound_identifier: (_) @name) @_refine) @definition.variable)

(inheritance_specifier inherits_from: (_) @base)

; Scopes

[(if_statement) (for_statement) (while_statement) (do_statement) (catch_block) (switch_entry) (willset_didset_block)] @scope
(lambda_literal) @scope.closure

; Names

(import_declaration) @import

(property_declaration name: (pattern bound_identifier: (_) @variable) @_refine !computed_value)
; Known by their keywords: naming these statements would add half a second to compiling the query.
(_ "if" bound_identifier: (_) @variable @_refine)
(_ "guard" bound_identifier: (_) @variable @_refine)
(_ "while" bound_identifier: (_) @variable @_refine)
(for_statement item: (pattern bound_identifier: (_) @variable) collection: (_) @item)
(pattern (pattern [(simple_identifier) @variable]))
(_ "if" (pattern (simple_identifier) @variable))
(_ "guard" (pattern (simple_identifier) @variable))
(switch_pattern (pattern bound_identifier: (_) @variable))
(parameter (simple_identifier) @variable . ":") @_refine
(lambda_parameter . (simple_identifier) @variable) @_refine
(capture_list_item (simple_identifier) @variable "=")
(type_parameter . (type_identifier) @variable)
(associatedtype_declaration (type_identifier) @variable)
(enum_entry name: (simple_identifier) @variable)

; Uses

(call_expression . (_) @call @_refine)
(constructor_expression constructed_type: (_) @call @type) @arguments

(user_type) @reference @type
[
  (value_argument value: [(simple_identifier) (navigation_expression)] @reference)
  (property_declaration value: [(simple_identifier) (navigation_expression)] @reference)
  (assignment result: [(simple_identifier) (navigation_expression)] @reference)
  (control_transfer_statement [(simple_identifier) (navigation_expression)] @reference)
  (statements [(simple_identifier) (navigation_expression)] @reference)
  (for_statement collection: [(simple_identifier) (navigation_expression)] @reference)
  (interpolated_expression [(simple_identifier) (navigation_expression)] @reference)
  (equality_expression [(simple_identifier) (navigation_expression)] @reference)
  (comparison_expression [(simple_identifier) (navigation_expression)] @reference)
  (additive_expression [(simple_identifier) (navigation_expression)] @reference)
]
(_ "if" condition: [(simple_identifier) (navigation_expression)] @reference)
(_ "guard" condition: [(simple_identifier) (navigation_expression)] @reference)
