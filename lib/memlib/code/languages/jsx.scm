; Rendering a component calls it. A name in lower case is an HTML element.

([(jsx_opening_element name: (_) @call) (jsx_self_closing_element name: (_) @call)] (#match? @call "^[A-Z]|[.]"))
(jsx_expression [(identifier) (member_expression)] @reference)
