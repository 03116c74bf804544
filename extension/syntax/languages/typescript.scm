(type_identifier) @name
(nested_type_identifier module: (_) @receiver name: (_) @member @head) @expression
(nested_identifier object: (_) @receiver property: (_) @member @head) @expression

(abstract_class_declaration name: (_) @define.class @owner) @scope.class
(interface_declaration name: (_) @define.class @owner) @scope.class
(type_alias_declaration name: (_) @define.class @owner) @scope.class
(enum_declaration name: (_) @define.class @owner) @scope.class
(_ (class_heritage [(extends_clause value: (_) @base) (implements_clause (_) @base)])) @scope.class
(interface_declaration (extends_type_clause type: (_) @base)) @scope.class
(type_alias_declaration value: [(type_identifier) @base (intersection_type (_) @base)]) @scope.class
(internal_module name: (identifier) @define)
[(function_type) (constructor_type) (call_signature) (construct_signature) (method_signature) (index_signature) (conditional_type)] @scope
(abstract_method_signature name: (property_identifier) @define.member) @scope
(function_signature name: (_) @declaration) @scope
(type_parameter name: (_) @define.parameter)
(mapped_type_clause name: (_) @define.parameter)
(infer_type . (type_identifier) @define.parameter)
(index_signature name: (_) @define.parameter)
(tuple_type (_ name: (_) @ignore))

(public_field_definition name: [(property_identifier) (private_property_identifier)] @define.member)
(interface_body (_ name: (property_identifier) @define.member))
(type_alias_declaration value: (object_type (_ name: (property_identifier) @define.member)))
(type_alias_declaration value: (intersection_type (object_type (_ name: (property_identifier) @define.member))))
(object_type (_ name: (property_identifier) @key.unknown))
(class_body (method_signature name: (property_identifier) @define.member))
(enum_body [(property_identifier) @define.member (enum_assignment name: (property_identifier) @define.member)])
(formal_parameters (_ [(accessibility_modifier) "readonly"] pattern: (identifier) @field))

(type_annotation (_) @head) @expression @skip
(required_parameter value: (_) @skip) @optional
(required_parameter pattern: (rest_pattern)) @variadic
(optional_parameter) @optional
(decorator) @skip
(_ name: (_) @typed type: (type_annotation) @type)
(_ pattern: (identifier) @typed type: (type_annotation) @type)
(_ name: (_) @typed return_type: (_) @type)
(variable_declarator name: (identifier) @typed !type value: (_) @type)
(variable_declarator name: (identifier) @typed value: (arrow_function return_type: (_) @type))
(public_field_definition name: (_) @typed !type value: (_) @type)
(generic_type name: (_) @_name type_arguments: (_ . (_) @head) (#any-of? @_name "Promise" "Readonly" "Partial" "Required")) @expression
(generic_type name: (_) @head (#not-any-of? @head "Promise" "Readonly" "Partial" "Required")) @expression
(union_type . (_) @head . (literal_type [(undefined) (null)]) .) @expression
(non_null_expression (_) @head) @expression
(as_expression (_) @head .) @expression

; The keys of an object that is written or taken apart where its type is declared.
(variable_declarator type: (_) @receiver value: (object [(pair key: (property_identifier) @member) (method_definition name: (property_identifier) @member)]))
(required_parameter pattern: (object_pattern (pair_pattern key: (property_identifier) @member)) type: (_) @receiver)
(_ return_type: (_) @receiver body: (_ (return_statement (object (pair key: (property_identifier) @member)))))
(required_parameter pattern: (object_pattern (shorthand_property_identifier_pattern) @key) type: (_) @receiver)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @key) value: (_) @receiver)
(variable_declarator type: (_) @receiver value: (object (shorthand_property_identifier) @key))
(_ return_type: (_) @receiver body: (_ (return_statement (object (shorthand_property_identifier) @key))))
