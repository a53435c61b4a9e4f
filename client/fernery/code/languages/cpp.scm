; grammar: tree_sitter_cpp.language
; extensions: .cpp .cc .cxx .hpp .hh .h
; family: c
; self: this
; rules: includes implicit-self
; shares: c

(class_specifier name: (type_identifier) @name body: (_)) @class
(base_class_clause [(type_identifier) (qualified_identifier)] @base)
(function_definition declarator: [
  (function_declarator declarator: (field_identifier) @name)
  (_ (function_declarator declarator: (field_identifier) @name))
  (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name)))
]) @function

(call_expression function: (qualified_identifier scope: (_) @receiver name: (identifier) @call))
(new_expression type: (type_identifier) @call)
