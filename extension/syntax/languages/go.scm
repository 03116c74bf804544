[(identifier) (type_identifier)] @name
[(type_identifier) @name.type (type_parameter_declaration name: (_) @name.type)]
(selector_expression operand: (_) @receiver field: (_) @member @head) @expression
(qualified_type package: (_) @name @receiver name: (_) @member @head) @expression
; A key is a field only where the literal's type says so. In a map it is an expression.
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type)] @receiver
  body: (_ (keyed_element . (_ (identifier) @member))))
(composite_literal
  type: (_ [(type_identifier) (qualified_type) (pointer_type)] @receiver .)
  body: (_ (_ (literal_value (keyed_element . (_ (identifier) @member))))))
(literal_element (literal_value (keyed_element . (_ (identifier) @member))))
[(field_declaration name: (_) @key.unknown) (method_elem name: (_) @key.unknown)]
(composite_literal type: (struct_type) body: (_ (keyed_element . (_ (identifier) @ignore))))

[(if_statement) (for_statement) (expression_switch_statement) (type_switch_statement) (expression_case) (type_case)
  (default_case) (communication_case) (function_type) (method_elem) (struct_type)] @scope
[(statement_list (block) @scope) (if_statement (block) @scope) (for_statement (block) @scope)]
(func_literal) @scope.closure
(function_declaration name: (_) @define.function) @scope.function
(method_declaration receiver: (_ (_ type: (_) @owner)) name: (_) @define.member) @scope.function
(type_spec name: (_) @define.class @owner) @scope.class
(type_spec type: (struct_type (_ (field_declaration !name type: (_) @base)))) @scope.class
(type_spec type: (interface_type (type_elem (_) @base))) @scope.class
(type_alias name: (_) @define @typed type: (_) @type)
(type_spec type: (struct_type (_ (field_declaration name: (_) @define.member))))
(type_spec type: (interface_type (method_elem name: (_) @define.member)))

(parameter_declaration name: (_) @define.parameter)
(variadic_parameter_declaration name: (_) @define.parameter)
(type_parameter_declaration name: (_) @define.parameter)
(_ parameters: (_ (parameter_declaration name: (identifier) @parameter)))
(_ parameters: (_ (variadic_parameter_declaration) @parameter @variadic))
(variadic_argument) @variadic
(argument_list . (call_expression) @results .)
(short_var_declaration left: (_) @define.local) @statement
(var_spec name: (_) @define.local) @statement
(const_spec name: (_) @define.local) @statement
(range_clause left: (_) @define.local ":=") @statement
(receive_statement left: (_) @define.local ":=") @statement
(type_switch_statement alias: (_) @define.local value: (_) @statement)

(_ name: (_) @typed type: [(type_identifier) (pointer_type) (qualified_type) (generic_type)] @type)
(var_spec name: (_) @typed !type value: (_ . (_) @type .))
(short_var_declaration left: (_ . (_) @typed) right: (_ . (_) @type))
(_ name: (_) @typed result: [(type_identifier) (pointer_type) (qualified_type) (generic_type)] @type)
(_ name: (_) @typed result: (parameter_list . (_ type: (_) @type)))

(import_spec name: (package_identifier) @define.import @whole path: (_ (_) @module))
(import_spec !name path: (_ (_) @module @implicit))

(call_expression function: (_) @callee @head arguments: (_) @arguments) @expression
(composite_literal type: (_) @head) @expression
(unary_expression operator: ["&" "*"] operand: (_) @head) @expression
(type_assertion_expression type: (_) @head) @expression
(pointer_type (_) @head) @expression
(generic_type type: (_) @head) @expression
(parenthesized_expression (_) @head) @expression
