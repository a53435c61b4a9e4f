; grammar: tree_sitter_c_sharp.language
; extensions: .cs
; self: this
; super: base
; rules: implicit-self neighbours folders

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(base_list [(identifier) (generic_name)] @base)
(method_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function

(invocation_expression function: [(identifier) @call (generic_name (identifier) @call)])
(invocation_expression function: (member_access_expression expression: _ @receiver
  name: [(identifier) @call (generic_name (identifier) @call)]))
(object_creation_expression type: [(identifier) @call (generic_name (identifier) @call)])

(using_directive !name [(identifier) (qualified_name)] @module) @everything
