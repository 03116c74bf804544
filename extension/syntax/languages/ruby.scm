[(identifier) (constant) (instance_variable) (class_variable)] @name
(self) @self
(call receiver: (_) @receiver method: (identifier) @member)
(scope_resolution scope: (_) @receiver name: (_) @member @head) @expression
(argument_list (pair key: (hash_key_symbol) @keyword))
(pair key: (hash_key_symbol) @name @shorthand !value)

[(block) (do_block) (lambda)] @scope
[(method name: (_) @define.function) (singleton_method name: (_) @define.function)] @scope.function
[(class name: (constant) @define.class @owner) (module name: (constant) @define.class @owner)] @scope.class
(class superclass: (_ (_) @base)) @scope.class

[(method_parameters (_) @parameter @define.parameter) (block_parameters (_) @define.parameter) (lambda_parameters (_) @define.parameter)]
[(optional_parameter value: (_) @skip) (keyword_parameter value: (_) @skip) (block_parameter)] @optional
[(splat_parameter) (hash_splat_parameter) (splat_argument) (hash_splat_argument)] @variadic
[(call) (element_reference) (instance_variable)] @skip
(assignment left: [(identifier) (left_assignment_list)] @assign)
(operator_assignment left: (identifier) @assign)
(for pattern: (_) @assign)
(exception_variable (identifier) @assign)
(assignment left: (constant) @define)
([(assignment left: [(instance_variable) (class_variable)] @define.member) (operator_assignment left: (instance_variable) @define.member)])
(assignment left: (_) @typed right: (_) @type)

(call method: (_) @callee arguments: (argument_list) @arguments (#not-eq? @callee "new"))
(call receiver: (_) @constructed method: (_) @_new arguments: (argument_list) @arguments (#eq? @_new "new"))
(call receiver: (_) @head method: (_) @_new (#eq? @_new "new")) @expression
(keyword_parameter) @keyword.only
; A method outside any class is mostly a script's or a test's.
(program (method) @private)
