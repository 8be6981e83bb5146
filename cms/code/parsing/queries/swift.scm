(function_declaration "func" . (simple_identifier) @name) @function
(protocol_function_declaration "func" . (simple_identifier) @name) @function
(init_declaration "init" @name) @function
(class_declaration declaration_kind: ["class" "actor"] name: (_) @name) @class
(class_declaration declaration_kind: ["struct" "enum"] name: (_) @name) @type
(class_declaration declaration_kind: "extension" name: (_) @name) @members
(protocol_declaration name: (_) @name) @type
(typealias_declaration "typealias" . (type_identifier) @name) @type
(property_declaration (pattern) @name) @variable
(protocol_property_declaration (pattern) @name) @variable
(enum_entry name: (simple_identifier) @name) @variable
[(lambda_literal) (computed_property) (willset_didset_block) (deinit_declaration) (function_body)] @local

(import_declaration (identifier) @from) @import
