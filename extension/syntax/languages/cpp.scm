[(identifier) (type_identifier) (field_identifier) (namespace_identifier)] @name
(this) @self
(field_expression argument: (_) @receiver field: (field_identifier) @member @head) @expression
(qualified_identifier scope: (_) @receiver name: [(identifier) (type_identifier)] @member @head) @expression @skip
(field_designator (field_identifier) @member)
(declaration type: (_) @receiver declarator: (_ value: (initializer_list (_ designator: (field_designator (_) @member)))))
(field_initializer (field_identifier) @outer)

[(compound_statement) (for_statement) (for_range_loop) (if_statement) (catch_clause) (preproc_function_def)] @scope
(lambda_expression) @scope.closure
(function_definition) @scope.function
(function_definition type: (_) declarator: [
  (function_declarator declarator: [(identifier) (field_identifier)] @define.function)
  (_ (function_declarator declarator: [(identifier) (field_identifier)] @define.function))]) @scope.function
(function_definition !type declarator: (function_declarator declarator: (identifier) @declaration @constructor)) @scope.function
(function_definition declarator: [
  (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @declaration))
  (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @declaration)))]) @scope.function
(declaration declarator: [(function_declarator declarator: (identifier) @declaration) (_ (function_declarator declarator: (identifier) @declaration))]) @scope
(field_declaration declarator: [(function_declarator declarator: (field_identifier) @define.function) (_ (function_declarator declarator: (field_identifier) @define.function))]) @scope.function
[(struct_specifier body: (_)) (class_specifier body: (_)) (union_specifier body: (_))] @scope.class
[(struct_specifier name: (type_identifier) @define.class @owner body: (_)) (class_specifier name: (type_identifier) @define.class @owner body: (_))
  (union_specifier name: (type_identifier) @define.class @owner body: (_))] @scope.class
(type_definition type: (struct_specifier !name body: (_)) @scope.class declarator: (type_identifier) @owner)
(_ (base_class_clause (type_identifier) @base)) @scope.class
(enum_specifier name: (type_identifier) @define body: (_))
(struct_specifier name: (type_identifier) @name.type)
(translation_unit (_ (storage_class_specifier) @_storage (#eq? @_storage "static")) @private)
; In a function, `T x(a, b);` makes an object, although it parses as a prototype.
(compound_statement (declaration declarator: (function_declarator declarator: (identifier) @define.local)))
(enumerator name: (_) @define)
(type_definition declarator: (type_identifier) @define)
(alias_declaration name: (_) @define)
(preproc_def name: (_) @define)
(preproc_function_def name: (_) @define.function) @scope
(preproc_params (identifier) @define.parameter)
(type_parameter_declaration (type_identifier) @define.parameter)

[(init_declarator value: (_) @skip) (array_declarator size: (_) @skip) (parameter_list) @skip]
(parameter_declaration declarator: (_) @define.parameter)
((parameter_declaration) @parameter (#not-eq? @parameter "void"))
(parameter_list "..." @parameter @variadic)
(optional_parameter_declaration declarator: (_) @define.parameter) @parameter @optional
(declaration declarator: [(identifier) (init_declarator) (array_declarator) (pointer_declarator declarator: [(identifier) (pointer_declarator) (array_declarator)])] @define.local)
(field_declaration declarator: [(field_identifier) (array_declarator) (pointer_declarator declarator: (field_identifier)) (reference_declarator (field_identifier))] @define)
(for_range_loop declarator: (_) @define.local)

(_ type: [(type_identifier) (struct_specifier) (qualified_identifier) (template_type)] @type declarator: (_) @typed)
(declaration type: (placeholder_type_specifier) declarator: (init_declarator declarator: (_) @typed value: (_) @type))
[(pointer_declarator declarator: (_) @head) (reference_declarator (_) @head) (init_declarator declarator: (_) @head)
  (function_declarator declarator: (_) @head) (struct_specifier name: (_) @head) (template_type name: (_) @head)
  (new_expression type: (_) @head) (parenthesized_expression (_) @head) (pointer_expression argument: (_) @head)] @expression
(call_expression function: (_) @callee @head arguments: (_) @arguments) @expression
