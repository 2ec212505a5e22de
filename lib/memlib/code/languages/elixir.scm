(call target: (identifier) @_keyword (arguments . (alias) @name)
  (#any-of? @_keyword "defmodule" "defprotocol" "defimpl")) @definition.module
(call target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (#any-of? @_keyword "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate")) @definition.function @chief @_refine
(unary_operator operator: "@" operand: (call target: (identifier) @name (#not-match? @name
  "^(\\w*(doc|callbacks?|tag)|spec|impl|typep?|opaque|behaviour|derive|compile|dialyzer|deprecated)$"))) @definition.variable
(unary_operator operator: "@" operand: (call target: (identifier) @_attribute)
  (#any-of? @_attribute "doc" "moduledoc" "typedoc")) @remark
(unary_operator operand: (call target: (identifier) @_attribute (arguments (string) @doc)) (#eq? @_attribute "moduledoc"))
