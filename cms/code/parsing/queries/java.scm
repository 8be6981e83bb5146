(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(annotation_type_element_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(field_declaration declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration declarator: (variable_declarator name: (_) @name)) @variable
(enum_constant name: (_) @name) @variable
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @variable))

(import_declaration) @paths
