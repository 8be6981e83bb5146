(function_definition declarator: (_) @name) @function
(struct_specifier name: (_) @name body: (_)) @type
(union_specifier name: (_) @name body: (_)) @type
(enum_specifier name: (_) @name body: (_)) @type
(type_definition declarator: (_) @name @type)
(type_definition type: (_ !name body: (_)) @members declarator: (_) @name)
(field_declaration_list) @members
(preproc_def name: (_) @name) @macro
(preproc_function_def name: (_) @name) @macro
(declaration declarator: (_) @name) @variable
(field_declaration declarator: (_) @name) @variable
(enumerator name: (_) @name) @variable

(preproc_include path: [(string_literal) (system_lib_string)] @from) @import
