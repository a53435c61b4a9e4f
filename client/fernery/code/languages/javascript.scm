; grammar: tree_sitter_javascript.language
; extensions: .js .mjs .cjs .jsx
; index: index
; self: this
; super: super
; family: javascript
; rules: paths
; shares: ecmascript

(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(class_heritage [(identifier) (member_expression)] @base)
(jsx_opening_element name: (identifier) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (identifier) @call (#match? @call "^[A-Z]"))
(formal_parameters (identifier) @local)
