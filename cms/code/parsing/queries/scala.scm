(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(package_object name: (_) @name) @module
(trait_definition name: (_) @name) @type
(enum_definition name: (_) @name) @type
(type_definition name: (_) @name) @type
(val_definition pattern: (_) @name) @variable
(var_definition pattern: (_) @name) @variable
(val_declaration name: (_) @name) @variable
(var_declaration name: (_) @name) @variable
(given_definition name: (_) @name) @variable
(class_parameter name: (_) @name) @variable
(simple_enum_case name: (_) @name) @variable
(full_enum_case name: (_) @name) @class
[(block) (indented_block) (case_block) (lambda_expression)] @local

(import_declaration) @paths
