; What JavaScript and TypeScript share.

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
; After a syntax error, `if (a) {}` can pass for a method.
(method_definition name: (_) @name (#not-any-of? @name "if" "for" "while" "switch")) @function
(pair key: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(class_declaration name: (_) @name) @class
(variable_declarator name: (_) @name value: (_)? @value) @variable
[(arrow_function) (function_expression) (generator_function) (class_static_block)] @local
(for_statement) @local
(variable_declarator
  name: (identifier) @name value: (call_expression function: [(identifier) (member_expression)] @_wrap)
  (#match? @_wrap "^(React[.])?(useCallback|memo|forwardRef)$")) @function
(class !name) @members
(class name: (_) @name) @class
(function_expression name: (_) @name) @function

(assignment_expression left: (member_expression object: (this) property: (_) @name)) @attribute
(assignment_expression
  left: (member_expression
    object: [(identifier) @scope (member_expression object: (identifier) @scope property: (_) @_of)]
    property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#not-eq? @scope "exports") (#not-eq? @scope "module") (#eq? @_of "prototype")) @function

(import_statement . source: (_) @from) @import
(import_statement source: (_) @from) @importing
(import_clause (identifier) @alias) @import
(namespace_import (identifier) @alias) @import
(import_specifier name: _ @name alias: _? @alias) @import
(call_expression function: (import) arguments: (arguments . (string) @from)) @import

(export_statement declaration: (_)) @public
(export_statement source: (_) @from) @importing
(export_statement ["default" "*"] @name) @export
(export_statement value: (identifier) @name) @export
(export_statement value: (call_expression arguments: (arguments . (identifier) @name))) @export
(export_specifier name: _ @name alias: _? @alias) @export
(namespace_export (_) @alias) @export

; only with: require( exports. module.exports
(call_expression
  function: (identifier) @_load arguments: (arguments . (string) @from)
  (#eq? @_load "require")) @import
(variable_declarator
  value: (call_expression function: (identifier) @_load arguments: (arguments . (string) @from))
  (#eq? @_load "require")) @importing
(variable_declarator
  name: [(identifier) @alias
         (object_pattern [(shorthand_property_identifier_pattern) @name
                          (pair_pattern key: (_) @name value: (identifier) @alias)])]) @import
(variable_declarator
  name: (identifier) @alias
  value: (member_expression
    object: (call_expression function: (identifier) @_load arguments: (arguments . (string) @from))
    property: (_) @name)
  (#eq? @_load "require")) @import

(assignment_expression
  left: (member_expression object: (_) @_to property: (_) @name) right: (_) @value
  (#any-of? @_to "exports" "module.exports")) @variable
(assignment_expression
  left: (member_expression object: (_) @_to property: (_) @alias)
  (#any-of? @_to "exports" "module.exports")) @export
(assignment_expression
  left: (member_expression) @_to
  right: [(identifier) @name
          (function_expression name: (_) @name)
          (class name: (_) @name)
          (call_expression)
          (object [(shorthand_property_identifier) @name
                   (pair key: (_) @name)
                   (method_definition name: (_) @name)
                   (spread_element)])]
  (#eq? @_to "module.exports")) @export
(assignment_expression
  left: (member_expression) @_to
  right: (call_expression function: (identifier) @_load arguments: (arguments . (string) @from))
  (#match? @_to "^(module[.])?exports([.]|$)") (#eq? @_load "require")) @importing
