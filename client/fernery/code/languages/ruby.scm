; grammar: tree_sitter_ruby.language
; extensions: .rb .rake
; self: self
; rules: includes implicit-self

(class name: (_) @name) @class
(module name: (_) @name) @class
(superclass (_) @base)
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function

(call receiver: (_)? @receiver method: (identifier) @call (#not-eq? @call "new"))
(call receiver: (constant) @call method: (identifier) @_new (#eq? @_new "new"))
(body_statement (identifier) @call)

(call method: (identifier) @_f arguments: (argument_list (string) @module)
  (#any-of? @_f "require" "require_relative")) @everything
(method_parameters (identifier) @local)
(assignment left: (identifier) @local)
