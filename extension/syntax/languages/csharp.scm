[(identifier) (implicit_parameter)] @name
["this" "base"] @self
(member_access_expression expression: _ @receiver name: [(identifier) @member @head (generic_name (identifier) @member @head)]) @expression
(conditional_access_expression condition: (_) @receiver (member_binding_expression name: (identifier) @member @head)) @expression
(qualified_name qualifier: (_) @receiver name: (identifier) @member @head) @expression
(object_creation_expression type: (_) @receiver initializer: (_ (assignment_expression left: (identifier) @member)))
(implicit_object_creation_expression (initializer_expression (assignment_expression left: (identifier) @member)))
(anonymous_object_creation_expression (identifier) @ignore . "=")
(anonymous_object_creation_expression ["{" ","] . [(identifier) (member_access_expression) (conditional_access_expression)] @projection . ["," "}"])
(variable_declaration type: (implicit_type) (_ (tuple_expression (argument !name [(identifier) (member_access_expression)] @projection.tuple))))
(lambda_expression body: (tuple_expression (argument !name [(identifier) (member_access_expression)] @projection.tuple)))
[(using_directive (identifier) @ignore) (namespace_declaration name: (identifier) @ignore) (tuple_element name: (_) @ignore)
  (attribute_argument name: (_) @ignore)]
(with_initializer . (identifier) @member)
(subpattern . (identifier) @member . ":")
(assignment_expression right: (initializer_expression (assignment_expression left: (identifier) @member)))
[(namespace_declaration name: (_) @namespace) (file_scoped_namespace_declaration name: (_) @namespace)]
(using_directive !name (_) @module @wildcard)
; A property may have the name of its type.
[(_ type: (identifier) @name.type) (type_parameter name: (_) @name.type)
  (method_declaration returns: (identifier) @name.type) (type_argument_list (identifier) @name.type)]

[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement) (switch_section) (switch_expression_arm)] @scope
[(lambda_expression) (anonymous_method_expression)] @scope.closure
[(method_declaration name: (_) @define.function) (local_function_statement name: (_) @define.function)] @scope.function
(constructor_declaration name: (_) @declaration @constructor) @scope.function
[(class_declaration name: (_) @define.class @owner) (struct_declaration name: (_) @define.class @owner)
  (interface_declaration name: (_) @define.class @owner) (record_declaration name: (_) @define.class @owner)
  (enum_declaration name: (_) @define.class @owner)] @scope.class
(_ (base_list (_) @base)) @scope.class
[(property_declaration name: (_) @define) (enum_member_declaration name: (_) @define)]
(type_parameter name: (_) @define.parameter)

(parameter name: (_) @define.parameter) @parameter
(parameter "=") @optional
(parameter_list name: (identifier) @define.parameter @parameter @variadic)
(record_declaration (parameter_list (parameter name: (_) @field)))
(implicit_parameter) @define.parameter
(variable_declarator name: (_) @define)
[(foreach_statement left: (_) @define) (tuple_pattern name: (_) @define) (from_clause name: (_) @define)]
(query_expression) @scope
[(catch_declaration name: (_) @define) (declaration_expression name: (_) @define) (declaration_pattern name: (_) @define)]

(_ type: (_) @type name: (identifier) @typed)
(variable_declaration type: [(identifier) (generic_name) (qualified_name) (nullable_type)] @type (_ name: (_) @typed))
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @typed (_) @type))
(method_declaration returns: (_) @type name: (_) @typed)

(invocation_expression function: (_) @callee @head arguments: (_) @arguments) @expression
(object_creation_expression type: (_) @head) @expression
(object_creation_expression type: (_) @constructed arguments: (_) @arguments)
(argument name: (_) @keyword)
(generic_name (identifier) @head) @expression
(nullable_type type: (_) @head) @expression
(await_expression (_) @head) @expression
(parenthesized_expression (_) @head) @expression
