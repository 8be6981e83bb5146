; Adds to c.scm.

(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(namespace_definition name: (_) @name) @module
(lambda_expression) @local

(namespace_definition !name) @private
(class_specifier body: (field_declaration_list . "{" @private.rest))
(field_declaration_list (access_specifier "private") @private.rest)
(field_declaration_list (access_specifier ["public" "protected"]) @public.rest)
(struct_specifier body: (field_declaration_list . "{" @public.rest))
