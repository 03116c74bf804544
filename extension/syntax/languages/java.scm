[(identifier) (type_identifier)] @name
[(this) (super)] @self
(field_access object: (_) @receiver field: (identifier) @member @head) @expression
(method_invocation object: (_) @receiver name: (_) @member)
(method_reference . (_) @receiver (identifier) @member @callee .)
(scoped_type_identifier . (_) @receiver (type_identifier) @member @head .) @expression
(scoped_identifier scope: (identifier) @ignore)
(scoped_identifier name: (_) @member)
[(labeled_statement (identifier) @ignore) (break_statement (identifier) @ignore) (continue_statement (identifier) @ignore)
  (element_value_pair key: (_) @ignore) (package_declaration (identifier) @ignore)]

[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope
(lambda_expression) @scope.closure
(method_declaration name: (_) @define.function) @scope.function
(constructor_declaration name: (_) @declaration @constructor) @scope.function
[(class_declaration name: (_) @define.class @owner) (interface_declaration name: (_) @define.class @owner)
  (enum_declaration name: (_) @define.class @owner) (record_declaration name: (_) @define.class @owner)
  (annotation_type_declaration name: (_) @define.class @owner)] @scope.class
(_ [(superclass (_) @base) (super_interfaces (_ (_) @base)) (extends_interfaces (_ (_) @base))]) @scope.class
(object_creation_expression type: (_) @base (class_body) @scope.class)
(enum_constant name: (_) @define)
(type_parameter . (type_identifier) @define.parameter)

(field_declaration declarator: (_ name: (_) @define))
(constant_declaration declarator: (_ name: (_) @define))
(local_variable_declaration declarator: (_ name: (_) @define.local))
(_ type: (_) @type declarator: (_ name: (_) @typed) (#not-eq? @type "var"))
(_ type: (_) @_var declarator: (_ name: (_) @typed value: (_) @type) (#eq? @_var "var"))
(_ type: (_) @type name: (identifier) @typed)
(formal_parameter name: (_) @define.parameter) @parameter
(record_declaration parameters: (_ (formal_parameter name: (_) @field)))
(spread_parameter (variable_declarator name: (_) @define.parameter)) @parameter @variadic
(lambda_expression parameters: [(identifier) (inferred_parameters)] @define.parameter)
(enhanced_for_statement name: (_) @define.local value: (_) @statement)
(catch_formal_parameter name: (_) @define.local)
(resource name: (_) @define.local)
(instanceof_expression right: (_) @type name: (_) @define.local @typed)

(import_declaration (scoped_identifier scope: (_) @module name: (_) @define.import) .)
(import_declaration (_) @module @wildcard (asterisk))

(method_invocation name: (_) @callee @head arguments: (_) @arguments) @expression
(object_creation_expression type: (_) @head @constructed arguments: (_) @arguments) @expression
(generic_type . (_) @head) @expression
(cast_expression type: (_) @head) @expression
(parenthesized_expression (_) @head) @expression
