; What JavaScript and TypeScript share. It names no grammar, so it is no language itself.

(function_declaration name: (identifier) @name) @function
(generator_function_declaration name: (identifier) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @class

(call_expression function: (identifier) @call)
(call_expression function: (member_expression object: (_) @receiver property: (_) @call))
(new_expression constructor: (identifier) @call)

(import_statement source: (string) @module) @bare
(import_statement (import_clause (identifier) @member) source: (string) @module)
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (string) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @member alias: (_)? @alias)))
  source: (string) @module)
(export_statement (export_clause (export_specifier name: (_) @member alias: (_)? @alias))
  source: (string) @module)
(export_statement "*" @everything source: (string) @module)
(variable_declarator name: (identifier) @alias
  value: (call_expression function: (identifier) @_f arguments: (arguments (string) @module))
  (#eq? @_f "require"))
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @member)
  value: (call_expression function: (identifier) @_f arguments: (arguments (string) @module))
  (#eq? @_f "require"))
