(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(alias name: (_) @name) @function
(class name: (_) @name) @class
(module name: (_) @name) @module
(singleton_class) @members
(assignment
  left: [(constant) (global_variable) (scope_resolution)] @name) @variable
(left_assignment_list (constant) @name @variable)
(assignment left: [(instance_variable) (class_variable)] @name) @attribute
(operator_assignment left: [(instance_variable) (class_variable)] @name) @attribute
(call
  !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name @attribute)
  (#match? @_macro "^(class_attribute|[cm]?attr_(reader|writer|accessor))$"))
(call
  !receiver method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "define_method" "alias_method" "scope")) @function

(call
  !receiver method: (identifier) @_load
  arguments: (argument_list (string . (string_content) @from .) .)
  (#any-of? @_load "require" "load" "autoload")) @import
(call
  !receiver method: (identifier) @_load
  arguments: (argument_list (string . (string_content) @beside .))
  (#eq? @_load "require_relative")) @import

(body_statement (identifier) @private.rest (#eq? @private.rest "private"))
(body_statement (identifier) @public.rest (#any-of? @public.rest "public" "protected"))
(call method: (identifier) @_word arguments: (argument_list (method)) (#eq? @_word "private")) @private
