(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @name) @variable
(assignment
  left: [(attribute object: (identifier) @_self attribute: (_) @name)
         (pattern_list (attribute object: (identifier) @_self attribute: (_) @name))
         (tuple_pattern (attribute object: (identifier) @_self attribute: (_) @name))]
  (#any-of? @_self "self" "cls")) @attribute

(import_statement
  name: [(dotted_name) @from (aliased_import name: (_) @from alias: (_) @alias)]) @import
(import_from_statement module_name: (_) @from (wildcard_import) @name) @import
(import_from_statement
  module_name: (_) @from
  name: [(dotted_name) @name (aliased_import name: (_) @name alias: (_) @alias)]) @import

(assignment left: (identifier) @_all right: (_) @value (#eq? @_all "__all__")) @listing
(augmented_assignment left: (identifier) @_all right: (_) @value (#eq? @_all "__all__")) @listing

; only with: import_module( __all__.
(call
  function: (attribute object: (identifier) @_all attribute: (identifier) @_add)
  arguments: (argument_list) @value
  (#eq? @_all "__all__") (#any-of? @_add "append" "extend" "insert")) @listing
(call
  function: (attribute attribute: (identifier) @_load)
  arguments: (argument_list . (string . (string_start) . (string_content) @from . (string_end)))
  (#eq? @_load "import_module")) @import
