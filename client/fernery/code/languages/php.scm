; grammar: tree_sitter_php.language_php
; extensions: .php
; self: $this self static
; super: parent
; rules: includes neighbours

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(base_clause (name) @base)
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function

(function_call_expression function: (name) @call)
(member_call_expression object: (_) @receiver name: (name) @call)
(scoped_call_expression scope: (_) @receiver name: (name) @call)
(object_creation_expression (name) @call)

(namespace_use_clause (qualified_name (name) @member) @module alias: (_)? @alias)
([
  (require_expression [(string) @module (binary_expression right: (string) @module)])
  (require_once_expression [(string) @module (binary_expression right: (string) @module)])
  (include_expression [(string) @module (binary_expression right: (string) @module)])
  (include_once_expression [(string) @module (binary_expression right: (string) @module)])
] @everything)
