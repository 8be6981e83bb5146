; Adds to ecmascript.scm.

(function_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @name) @module
(module name: (identifier) @name) @module

(public_field_definition name: (_) @name value: (_)? @value) @variable
(interface_body (property_signature name: (_) @name) @variable)
(type_alias_declaration
  value: [(object_type (property_signature name: (_) @name) @variable)
          (intersection_type (object_type (property_signature name: (_) @name) @variable))])
(enum_body name: (_) @name @variable)
(enum_assignment name: (_) @name) @variable
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @attribute

(import_require_clause (identifier) @alias source: (_) @from) @import
(export_statement "=" (identifier) @name) @export
