; grammar: tree_sitter_java.language
; extensions: .java
; self: this
; super: super
; rules: implicit-self neighbours

(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(method_declaration name: (_) @name) @function

(method_invocation object: (_)? @receiver name: (_) @call)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])

(import_declaration (scoped_identifier name: (_) @member) @module .)
(import_declaration (scoped_identifier) @module (asterisk) @everything)
