(identifier) @name
((identifier) @self (#any-of? @self "self" "cls" "super"))
(attribute object: (_) @receiver attribute: (_) @member) @skip
(subscript) @skip
(assignment
  left: (identifier) @_all
  right: (_ (string (string_content) @name))
  (#eq? @_all "__all__"))

(function_definition name: (_) @define.function) @scope.function
(function_definition name: (_) @typed return_type: (_) @type)
(decorated_definition
  (decorator) @_again
  definition: (function_definition name: (_) @declaration)
  (#match? @_again "(overload|[.]setter|[.]deleter)$"))
(lambda) @scope.closure
(class_definition name: (_) @define.class @owner) @scope.class
(class_definition superclasses: (_ (_) @base)) @scope.class
(class_definition superclasses: (_) @outer)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(_ body: (_) . (for_in_clause right: (_) @outer))
(global_statement (identifier) @global)
(nonlocal_statement (identifier) @nonlocal)

((parameters (_) @parameter @define.parameter) (#not-eq? @parameter "/"))
(lambda_parameters (_) @define.parameter)
(default_parameter value: (_) @skip @outer) @optional
(typed_default_parameter value: (_) @skip @outer) @optional
(typed_default_parameter name: (_) @typed type: (_) @type @skip @outer)
(typed_parameter (identifier) @typed type: (_) @type)
(typed_parameter type: (_) @skip @outer)
(function_definition return_type: (_) @outer)
[(list_splat_pattern) (dictionary_splat_pattern) (keyword_separator) (list_splat) (dictionary_splat)] @variadic
(typed_parameter [(list_splat_pattern) (dictionary_splat_pattern)]) @variadic

(assignment left: (_) @define.hoisted)
(assignment left: (_) @typed type: (_) @type)
(assignment left: (_) @typed !type right: (_) @type)
(assignment left: (attribute attribute: (_) @define.member))
(augmented_assignment left: (identifier) @define.hoisted)
(for_statement left: (_) @define.hoisted)
(for_in_clause left: (_) @define)
(named_expression name: (_) @define.hoisted)
(as_pattern_target) @define.hoisted
(case_pattern (dotted_name . (identifier) @define.hoisted .))
(dotted_name (identifier) @receiver . (identifier) @member)
(keyword_pattern . (identifier) @ignore)

(import_statement name: (dotted_name . (identifier) @define.import @module @whole))
(import_statement name: (aliased_import name: (_) @module alias: (_) @define.import @whole))
(import_statement name: (aliased_import name: (_ (identifier) @ignore)))
(import_from_statement module_name: (_) @module name: (dotted_name (identifier) @define.import))
(import_from_statement module_name: (_) @module name: (aliased_import name: (_ (identifier) @imported) alias: (_) @define.import))
(import_from_statement module_name: (_) @module @wildcard (wildcard_import))
(import_from_statement module_name: [(dotted_name (identifier) @ignore) (_ (dotted_name (identifier) @ignore))])

(call function: (_) @callee @head arguments: (_) @arguments) @expression
(keyword_argument name: (_) @keyword)
(attribute attribute: (_) @head) @expression
(type (_) @head) @expression
(await (_) @head) @expression
(parenthesized_expression (_) @head) @expression
(binary_operator left: (_) @head right: (none)) @expression
(subscript value: (_) @head (#not-match? @head "^(Optional|[a-z_.]+)$")) @expression
(generic_type (identifier) @_optional (type_parameter (_) @head) (#eq? @_optional "Optional")) @expression
(generic_type (identifier) @head (#not-eq? @head "Optional")) @expression
