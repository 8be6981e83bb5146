; Adds to ecmascript.scm.

(field_definition property: (_) @name value: (_)? @value) @variable
