; grammar: tree_sitter_bash.language
; extensions: .sh .bash
; rules: includes

(function_definition name: (word) @name) @function
(command name: (command_name (word) @call))
(command name: (command_name (word) @_f) . argument: (_) @module (#any-of? @_f "source" ".")) @everything
