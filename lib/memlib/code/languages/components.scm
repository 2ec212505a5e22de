; What the markup of a Vue or Svelte component adds, once `components.py` has made statements of it.

; The methods of a Vue component that is written as options. The markup sees them, as if they were imported.
(pair key: (property_identifier) @name value: (object) @body (#any-of? @name "methods" "computed")) @definition.mixin
(program) @import

(program (expression_statement [(identifier) (member_expression)] @reference))
