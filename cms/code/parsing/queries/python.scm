(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @name) @variable
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name)
  (#any-of? @_self "self" "cls")) @attribute

(import_statement name: [(dotted_name) @from (aliased_import name: (_) @from alias: (_) @alias)]) @import
(import_from_statement
  module_name: (_) @from
  [name: (dotted_name) @name
   name: (aliased_import name: (_) @name alias: (_) @alias)
   (wildcard_import) @name]) @import
