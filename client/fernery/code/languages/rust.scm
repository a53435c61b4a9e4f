; grammar: tree_sitter_rust.language
; extensions: .rs
; index: mod lib main
; self: self Self

(function_item name: (_) @name) @function
(struct_item name: (_) @name) @class
(enum_item name: (_) @name) @class
(trait_item name: (_) @name) @class
(impl_item type: (_) @name) @extension

(call_expression function: (identifier) @call)
(call_expression function: (generic_function function: (identifier) @call))
(call_expression function: (field_expression value: (_) @receiver field: (_) @call))
(call_expression function: (scoped_identifier path: (_) @receiver name: (_) @call))
; Inside a macro's arguments there are only tokens.
(token_tree ["(" "," "=" "&"] . (identifier) @call . (token_tree . "("))

(mod_item name: (_) @module !body)
(use_declaration argument: (scoped_identifier path: (_) @module name: (_) @member))
(use_declaration argument: (use_as_clause
  path: (scoped_identifier path: (_) @module name: (_) @member) alias: (_) @alias))
(scoped_use_list path: (_) @module list: (use_list (identifier) @member))
(scoped_use_list path: (_) @module list: (use_list (use_as_clause path: (_) @member alias: (_) @alias)))
(use_wildcard (_) @module) @everything
