(Decl (FnProto function: (IDENTIFIER) @name) (Block)? @body) @definition.function
(Decl (VarDecl variable_type_function: (IDENTIFIER) @name (ErrorUnionExpr (SuffixExpr . (ContainerDecl))))) @definition.struct
((Decl (VarDecl variable_type_function: (IDENTIFIER) @name)) @definition.constant
  (#not-match? @definition.constant "^[^=]*=\\s*@import\\("))
