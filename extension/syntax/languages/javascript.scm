(class_declaration (class_heritage (_) @base)) @scope.class
(field_definition property: (_) @define.member)
(field_definition property: (_) @typed value: (_) @type)
(assignment_expression left: (member_expression object: (this) property: (_) @define.member @typed) right: (_) @type)
(variable_declarator name: (identifier) @typed value: (_) @type)
