; What JavaScript and TypeScript share.
(identifier) @name
[(shorthand_property_identifier) (shorthand_property_identifier_pattern)] @name @shorthand
[(this) (super)] @self
[(pair key: (property_identifier) @key.unknown) (object (method_definition name: (property_identifier) @key.unknown))]
(member_expression object: (_) @receiver property: (_) @member)

[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(arrow_function) @scope.closure
(function_declaration name: (_) @define.function) @scope.function
(generator_function_declaration name: (_) @define.function) @scope.function
[(function_expression) (generator_function)] @scope.function
(function_expression name: (_) @define)
(method_definition) @scope.function
(class_body (method_definition name: (property_identifier) @define.function) @scope.function (#not-match? @scope.function "^(static |public |private |protected |override )*[gs]et "))
(class_body (method_definition ["get" "set"] name: (property_identifier) @define.member))
(class_body (method_definition name: (private_property_identifier) @define.function) @scope.function)
(class_declaration name: (_) @define.class @owner) @scope.class
(class) @scope.class
(class name: (_) @define.parameter @owner) @scope.class

(lexical_declaration (variable_declarator name: (_) @define))
(lexical_declaration (variable_declarator name: (identifier) @define value: (arrow_function) @scope.closure))
(variable_declaration (variable_declarator name: (_) @define.hoisted))
(for_in_statement kind: ["let" "const"] left: (_) @define)
(for_in_statement kind: "var" left: (_) @define.hoisted)
(catch_clause parameter: (_) @define)
(formal_parameters (_) @parameter @define.parameter)
(arrow_function parameter: (_) @parameter @define.parameter)
(assignment_pattern right: (_) @skip) @optional
(object_assignment_pattern right: (_) @skip)
(computed_property_name) @skip
[(rest_pattern) (spread_element)] @variadic
(variable_declarator
  name: (object_pattern (pair_pattern key: (property_identifier) @member))
  value: (_) @receiver)

(import_statement (import_clause (identifier) @define))
(import_statement (import_clause (namespace_import (identifier) @define.import @whole)) source: (_ (_) @module))
(import_statement (_ (_ (import_specifier name: (_) @define.import !alias))) source: (_ (_) @module))
(import_statement (_ (_ (import_specifier name: (_) @imported alias: (_) @define.import))) source: (_ (_) @module))
(export_statement (_ (export_specifier name: (_) @imported !alias) @export) source: (_ (_) @module))
(export_statement (_ (export_specifier name: (_) @imported alias: (_))) source: (_ (_) @module))
(export_statement "*" source: (_ (_) @module @wildcard))
(export_specifier alias: (_) @ignore)
(namespace_export (identifier) @ignore)

(call_expression function: (_) @callee @head arguments: (arguments) @arguments) @expression
(new_expression constructor: (_) @callee arguments: (_) @arguments)
(new_expression constructor: (_) @head) @expression
(member_expression property: (_) @head) @expression
(await_expression (_) @head) @expression
(parenthesized_expression (_) @head) @expression
