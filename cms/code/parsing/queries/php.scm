(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(const_declaration (const_element . (name) @name)) @variable
(property_declaration (property_element name: (variable_name (name) @name))) @variable
(property_promotion_parameter name: (variable_name (name) @name)) @attribute
(enum_case name: (_) @name) @variable
(assignment_expression left: (variable_name (name) @name)) @variable
(function_call_expression
  function: (name) @_define arguments: (arguments . (argument (_ (string_content) @name)))
  (#eq? @_define "define")) @variable
[(anonymous_function) (arrow_function)] @local
(anonymous_class) @members

(namespace_use_declaration) @paths
(require_expression
  [(_ (string_content) @beside .) (_ (_ (string_content) @beside .) .)
   (parenthesized_expression (binary_expression right: (_ (string_content) @beside .)))]) @import
(require_once_expression
  [(_ (string_content) @beside .) (_ (_ (string_content) @beside .) .)
   (parenthesized_expression (binary_expression right: (_ (string_content) @beside .)))]) @import
(include_expression
  [(_ (string_content) @beside .) (_ (_ (string_content) @beside .) .)
   (parenthesized_expression (binary_expression right: (_ (string_content) @beside .)))]) @import
(include_once_expression
  [(_ (string_content) @beside .) (_ (_ (string_content) @beside .) .)
   (parenthesized_expression (binary_expression right: (_ (string_content) @beside .)))]) @import
