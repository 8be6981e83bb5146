(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @scope)) name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec (identifier) @name) @variable
(var_spec (identifier) @name) @variable
(field_declaration (field_identifier) @name) @variable
[(func_literal) (composite_literal type: (slice_type element: (struct_type)))] @local

(import_spec name: [(package_identifier) @alias (dot) @name]? path: (_) @from) @import
