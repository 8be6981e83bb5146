(function_declaration (simple_identifier) @name) @function
(class_declaration "class" (type_identifier) @name) @class
(class_declaration "interface" (type_identifier) @name) @type
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name) @type
(property_declaration (variable_declaration (simple_identifier) @name)) @variable
(class_parameter (binding_pattern_kind) (simple_identifier) @name) @variable
(enum_entry (simple_identifier) @name) @variable
[(lambda_literal) (anonymous_function) (anonymous_initializer) (secondary_constructor)
 (getter) (setter) (object_literal)] @local

(import_header) @paths
