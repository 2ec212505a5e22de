(config_file (body (block (string_lit) (block_start) @body) @definition.block @name))
(config_file (body (block . (identifier) @name . (block_start) @body (#not-eq? @name "locals")) @definition.block))
(config_file (body (block . (identifier) @_kind (body (attribute) @definition.constant @name) (#eq? @_kind "locals"))))
