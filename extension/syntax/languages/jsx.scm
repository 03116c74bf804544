; A tag in lower case is an element of the page.
([(jsx_opening_element name: (identifier) @ignore)
  (jsx_closing_element name: (identifier) @ignore)
  (jsx_self_closing_element name: (identifier) @ignore)]
  (#match? @ignore "^[a-z]"))
