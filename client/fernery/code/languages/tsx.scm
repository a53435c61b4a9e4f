; grammar: tree_sitter_typescript.language_tsx
; extensions: .tsx
; index: index
; self: this
; super: super
; family: javascript
; rules: paths
; shares: ecmascript typescript

(jsx_opening_element name: (identifier) @call (#match? @call "^[A-Z]"))
(jsx_self_closing_element name: (identifier) @call (#match? @call "^[A-Z]"))
