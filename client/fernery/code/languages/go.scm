; grammar: tree_sitter_go.language
; extensions: .go
; rules: folders neighbours

(function_declaration name: (identifier) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration name: (_)? @self type: (_) @owner))
  name: (_) @name) @function
(type_spec name: (_) @name) @class

(call_expression function: (identifier) @call)
(call_expression function: (selector_expression operand: (_) @receiver field: (_) @call))

(import_spec name: (_)? @alias path: (_) @module)
(function_declaration parameters: (parameter_list (parameter_declaration name: (identifier) @local)))
(short_var_declaration left: (expression_list (identifier) @local))
