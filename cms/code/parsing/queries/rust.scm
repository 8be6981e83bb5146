(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(mod_item name: (_) @name) @module
(macro_definition name: (_) @name) @macro
(impl_item type: (_) @name) @members
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(field_declaration name: (_) @name) @variable
(enum_variant name: (_) @name) @variable

(use_declaration) @paths
(mod_item name: (_) @from !body) @import
(extern_crate_declaration name: (_) @from alias: (_)? @alias) @import

(enum_item (visibility_modifier) body: (_) @public)
(trait_item (visibility_modifier) body: (_) @public)
(macro_definition) @public

; The grammar leaves a macro's arguments as tokens, though they are often whole items.
(macro_invocation (token_tree . "{") @unparsed)
