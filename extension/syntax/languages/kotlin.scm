[(simple_identifier) (type_identifier) (interpolated_identifier)] @name
[(this_expression) (super_expression)] @self
(navigation_expression . (_) @receiver (navigation_suffix (simple_identifier) @member @head)) @expression
(directly_assignable_expression . (_) @receiver (navigation_suffix (simple_identifier) @member @head)) @expression
(user_type (type_identifier) @receiver . (type_identifier) @member)
(package_header (_ (simple_identifier) @ignore))
(import_header (identifier (simple_identifier) @ignore . (simple_identifier)))

[(control_structure_body) (for_statement) (catch_block) (try_expression) (anonymous_initializer) (when_expression)] @scope
[(lambda_literal) (anonymous_function) (getter) (setter) (secondary_constructor)] @scope.closure
(function_declaration (simple_identifier) @define.function) @scope.function
[(class_declaration (type_identifier) @define.class @owner) (object_declaration (type_identifier) @define.class @owner)] @scope.class
(_ (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])) @scope.class
(object_literal) @scope.class
(enum_entry (simple_identifier) @define)
(type_parameter (type_identifier) @define.parameter)

(parameter . (simple_identifier) @define.parameter) @parameter
(function_value_parameters (parameter) @optional . "=")
(parameter_with_optional_type (simple_identifier) @define.parameter)
(class_parameter (simple_identifier) @define.parameter . [(user_type) (nullable_type) (function_type)]) @parameter
(class_parameter (binding_pattern_kind) . (simple_identifier) @field)
(class_parameter "=") @optional
(lambda_parameters (_) @define.parameter)
(catch_block . (simple_identifier) @define.parameter)
[(user_type) (nullable_type)] @skip
(class_body (property_declaration (variable_declaration) @define))
(source_file (property_declaration (variable_declaration) @define))
(statements (property_declaration [(variable_declaration) (multi_variable_declaration)] @define.local) @statement)
(for_statement [(variable_declaration) (multi_variable_declaration)] @define.local . (_) @statement)

(_ (simple_identifier) @typed . [(user_type) (nullable_type)] @type)
(property_declaration (variable_declaration (simple_identifier) @typed .) . (_) @type)
(function_declaration (simple_identifier) @typed (function_value_parameters) . [(user_type) (nullable_type)] @type)

(import_header (identifier (simple_identifier) @define.import .) @qualified .)
(import_header (identifier) @module @wildcard (wildcard_import))
(import_header (identifier (simple_identifier) @imported .) @qualified (import_alias (_) @define.import))

(call_expression . (_) @callee @head (call_suffix (value_arguments) @arguments)) @expression
(call_expression . (_) @callee @head) @expression
(value_argument . (simple_identifier) @keyword . "=")
(user_type (type_identifier) @head) @expression
(nullable_type (_) @head) @expression
(parenthesized_expression (_) @head) @expression

(callable_reference (type_identifier) @receiver (simple_identifier) @member)
(infix_expression . (_) . (simple_identifier) @member . (_) .)
(function_declaration [(user_type) (nullable_type)] . (simple_identifier) . (function_value_parameters)) @scope.function @rebinding
(call_expression
  . (_) @_callee
  (call_suffix (annotated_lambda (lambda_literal) @scope.closure @rebinding))
  (#match? @_callee "[.](apply|run)$|^with[(]"))
