[(identifier) (type_identifier)] @name
(shorthand_field_identifier) @name @shorthand
(shorthand_field_initializer (identifier) @shorthand)
(self) @self
([(identifier) (type_identifier)] @self (#eq? @self "Self"))
[(lifetime (identifier) @ignore) (label (identifier) @ignore) (attribute (identifier) @ignore) (macro_invocation macro: (identifier) @ignore)]
(macro_definition name: (_) @ignore)
(attribute (token_tree (identifier) @ignore))
(token_tree (identifier) @token)
(macro_invocation
  macro: (_) @_macro
  (token_tree (string_literal (string_content) @template))
  (#match? @_macro "(^|:)(e?print(ln)?|format(_args)?|write(ln)?|panic|todo|unimplemented|unreachable|trace|debug|info|warn|error|bail|anyhow)$"))
(macro_invocation
  macro: (_) @_macro
  (token_tree (string_literal (string_content) @template)) @_arguments
  (#match? @_macro "^(debug_)?assert$|^ensure$")
  (#match? @_arguments "^[^\"]*, *\""))
(field_expression value: (_) @receiver field: (field_identifier) @member @head) @expression
(scoped_identifier path: (_) @receiver name: (identifier) @member @head) @expression @skip
(scoped_type_identifier path: (_) @receiver name: (_) @member @head) @expression
(_ path: [(crate) (super) (self)] @root @module)
(struct_expression name: (_) @receiver body: (_ [(field_initializer field: (field_identifier) @member) (shorthand_field_initializer (identifier) @key)]))
(struct_pattern type: (_) @receiver (field_pattern name: [(field_identifier) @member (shorthand_field_identifier) @key]))

[(block) (match_arm) (for_expression) (while_expression) (if_expression) (type_item) (function_signature_item)] @scope
(mod_item body: (_) @scope @submodule)
(closure_expression) @scope.closure
(if_expression alternative: (_) @outer)
(function_item name: (_) @define.function) @scope.function
(function_signature_item name: (_) @define.function) @scope.function
[(struct_item name: (_) @define.class @owner) (enum_item name: (_) @define.class @owner) (union_item name: (_) @define.class @owner)
  (trait_item name: (_) @define.class @owner)] @scope.class
(impl_item type: (_) @owner) @scope.class
(impl_item trait: (_) @base) @scope.class
(type_item name: (_) @define.class) @scope
(const_item name: (_) @define)
(static_item name: (_) @define)
(struct_item body: (_ (field_declaration name: (_) @define.member)))
(field_declaration name: (_) @key.unknown)
(enum_variant name: (_) @define.member)
(associated_type name: (_) @define.member)
(type_binding name: (_) @ignore)
(type_parameter name: (_) @define.parameter)
(const_parameter name: (_) @define.parameter)

((identifier) @skip (#match? @skip "^[A-Z]"))
[(struct_pattern type: (_) @skip) (tuple_struct_pattern type: (_) @skip) (match_pattern condition: (_) @skip)]
(parameter pattern: (_) @define.parameter)
(parameters (parameter) @parameter)
(closure_parameters [(identifier) (tuple_pattern) (reference_pattern) (struct_pattern) (tuple_struct_pattern) (mut_pattern)] @define.parameter)
(let_declaration pattern: (_) @define.local) @statement
(let_condition pattern: (_) @define.local) @statement
(for_expression pattern: (_) @define.local value: (_) @statement)
(match_arm pattern: (_) @define.local)

(_ pattern: (identifier) @typed type: (_) @type)
(let_declaration pattern: (identifier) @typed !type value: (_) @type)
(field_declaration name: (_) @typed type: (_) @type)
(_ name: (_) @typed return_type: (_) @type)

(mod_item name: (_) @define.import @module @whole !body)
(use_declaration argument: (scoped_identifier name: (identifier) @define.import))
(use_list (scoped_identifier name: (identifier) @define.import))
(scoped_use_list path: (_) @receiver list: (_ (identifier) @member @define.import))
(scoped_use_list path: (_) @receiver list: (_ [(scoped_identifier path: (identifier) @member) (scoped_use_list path: (identifier) @member) (use_as_clause path: (identifier) @member)]))
(use_as_clause path: (_) @type alias: (identifier) @define @typed)
(scoped_use_list path: [(identifier) @define.import (scoped_identifier name: (identifier) @define.import)] list: (use_list (self)))
(use_wildcard (_) @module @wildcard)

(call_expression function: (_) @callee @head arguments: (_) @arguments) @expression
(struct_expression name: (_) @head) @expression
(generic_type type: (_) @_name type_arguments: (_ . (_) @head) (#any-of? @_name "Box" "Rc" "Arc")) @expression
(generic_type type: (_) @head (#not-any-of? @head "Box" "Rc" "Arc")) @expression
(generic_function function: (_) @head) @expression
(reference_type type: (_) @head) @expression
(reference_expression value: (_) @head) @expression
(parenthesized_expression (_) @head) @expression
