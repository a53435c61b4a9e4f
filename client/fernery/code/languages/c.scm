; grammar: tree_sitter_c.language
; extensions: .c
; family: c
; rules: includes

(struct_specifier name: (type_identifier) @name body: (_)) @class
(function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (_ (function_declarator declarator: (identifier) @name))
  (_ (_ (function_declarator declarator: (identifier) @name)))
]) @function

(call_expression function: (identifier) @call)
(call_expression function: (field_expression argument: (_) @receiver field: (field_identifier) @call))

(preproc_include path: (string_literal) @module) @everything
