; A variable's name has its `$`, and a property's has none.
(name) @name
(variable_name) @name
((variable_name) @define.hoisted (#not-eq? @define.hoisted "$this"))
((variable_name) @self (#eq? @self "$this"))
(relative_scope) @self
[(member_access_expression object: (_) @receiver name: (name) @member @head)
  (nullsafe_member_access_expression object: (_) @receiver name: (name) @member @head)
  (member_call_expression object: (_) @receiver name: (name) @member @head)
  (nullsafe_member_call_expression object: (_) @receiver name: (name) @member @head)
  (scoped_call_expression scope: (_) @receiver name: (name) @member @head)
  (class_constant_access_expression . (_) @receiver (name) @member @head .)] @expression
(scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @member) @ignore)
(namespace_name (name) @ignore)
(qualified_name (name) @member)
(argument name: (_) @keyword)
(namespace_definition name: (_) @namespace)
(namespace_use_clause (qualified_name (name) @define.import) @qualified !alias)
(namespace_use_clause (qualified_name (name) @imported) @qualified alias: (name) @define.import)
(namespace_use_group (namespace_use_clause (name) @define))

(arrow_function) @scope
(anonymous_function) @scope.closure
(anonymous_function_use_clause [(variable_name) @nonlocal (by_ref (variable_name) @nonlocal)])
(global_declaration (variable_name) @global)
[(function_definition name: (_) @define.function) (method_declaration name: (_) @define.function)] @scope.function
[(class_declaration name: (_) @define.class @owner) (interface_declaration name: (_) @define.class @owner)
  (trait_declaration name: (_) @define.class @owner) (enum_declaration name: (_) @define.class @owner)] @scope.class
(anonymous_class) @scope.class
(_ [(base_clause (_) @base) (class_interface_clause (_) @base)]) @scope.class
[(const_element . (name) @define) (enum_case name: (_) @define)]
(property_element name: (variable_name (name) @define.member) @ignore)

(formal_parameters (_ name: (variable_name) @define.parameter) @parameter)
(_ default_value: (_)) @optional
[(variadic_parameter) (variadic_unpacking)] @variadic

(_ type: (_) @type name: (variable_name) @typed)
(property_declaration type: (_) @type (property_element name: (_ (name) @typed)))
(_ name: (name) @typed return_type: (_) @type)
(assignment_expression left: (variable_name) @typed right: (object_creation_expression) @type)

(function_call_expression function: (_) @callee @head arguments: (_) @arguments) @expression
[(member_call_expression name: (name) @callee arguments: (_) @arguments) (scoped_call_expression name: (name) @callee arguments: (_) @arguments)]
(object_creation_expression . (_) @head) @expression
(object_creation_expression (name) @constructed (arguments) @arguments)
[(named_type (_) @head) (optional_type (_) @head) (qualified_name (name) @head) (parenthesized_expression (_) @head)] @expression
(arguments (variadic_placeholder) @variadic)
(argument (variadic_unpacking)) @variadic
(nullsafe_member_call_expression name: (name) @callee arguments: (_) @arguments)
