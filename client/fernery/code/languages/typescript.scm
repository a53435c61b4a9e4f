; grammar: tree_sitter_typescript.language_typescript
; extensions: .ts .mts .cts
; index: index
; self: this
; super: super
; family: javascript
; rules: paths
; shares: ecmascript

(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(type_alias_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(extends_clause value: (_) @base)
(required_parameter pattern: (identifier) @local)
