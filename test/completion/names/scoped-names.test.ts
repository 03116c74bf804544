import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KnownNames } from '../../../extension/completion/names/known-names';
import { Workspace } from '../../../extension/documents/workspace/workspace';
import { folderWith } from '../../support/files';
import { at } from '../../support/scripted';

async function learnt(files, path, document) {
  const [folder, workspace] = [folderWith({ ...files, [path]: '' }), new Workspace()];
  workspace.setFolders([folder], []);
  Array.from(workspace.scan());
  const [names, cursor] = [new KnownNames(workspace), at(document, join(folder, path))];
  await names.learn(cursor);
  return {
    signatures: names
      .signaturesFor(cursor, 1000, ({ length }) => length / 4)
      .map(({ text }) => text)
      .join(''),
    allowed: (await names.allowedAt(cursor))('').flatMap(({ rests }) => rests),
  };
}

test.each([
  [
    { 'Cart.java': 'class Cart {\n  int total(\n    int tax) {\n    return 0;\n  }\n}\n' },
    'Shop.java',
    'class Shop {\n  void pay(Cart cart) {\n    cart.▌\n  }\n}\n',
    '// Cart.java\nclass Cart\n    int total( int tax)\n',
  ],
  [
    { 'Cart.kt': 'class Cart {\n  fun total(tax: Int): Int {\n    return 0\n  }\n}\n' },
    'Shop.kt',
    'fun pay(cart: Cart) {\n  cart.▌\n}\n',
    'fun total(tax: Int): Int\n',
  ],
  [
    { 'Cart.cs': 'class Cart {\n  public int Total(int tax) {\n    return 0;\n  }\n}\n' },
    'Shop.cs',
    'class Shop {\n  void Pay(Cart cart) {\n    cart.▌\n  }\n}\n',
    'public int Total(int tax)\n',
  ],
  [
    {
      'src/lib.rs': '',
      'src/cart.rs': 'pub struct Cart {}\nimpl Cart {\n    pub fn total(&self, tax: u8) -> u8 {\n        0\n    }\n}\n',
    },
    'src/shop.rs',
    'use crate::cart::Cart;\nfn pay(cart: &Cart) {\n    cart.▌\n}\n',
    'pub fn total(&self, tax: u8) -> u8\n',
  ],
  [
    { 'cart.h': 'class Cart {\n public:\n  int total(int tax);\n};\n' },
    'shop.cpp',
    '#include "cart.h"\nvoid pay(Cart* cart) {\n  cart->▌\n}\n',
    'int total(int tax);\n',
  ],
  [
    { 'cart.h': 'struct cart {\n  int total;\n};\n' },
    'shop.c',
    '#include "cart.h"\nvoid pay(struct cart* own) {\n  own->▌\n}\n',
    'int total;\n',
  ],
  [
    { 'Cart.php': '<?php\nclass Cart {\n  public function total($tax) {\n    return 0;\n  }\n}\n' },
    'shop.php',
    '<?php\nfunction pay(Cart $cart) {\n  $cart->▌\n}\n',
    'public function total($tax)\n',
  ],
  [
    { 'cart.rb': 'class Cart\n  def total(tax)\n    0\n  end\nend\n' },
    'shop.rb',
    'def pay\n  cart = Cart.new\n  cart.▌\nend\n',
    '# cart.rb\nclass Cart\n    def total(tax)\n',
  ],
])("with %j, %s is shown the receiver's members", async (files, path, document, expected) => {
  expect((await learnt(files, path, document)).signatures).toContain(expected);
});

test.each([
  [
    { 'src/lib.rs': '', 'src/size.rs': 'pub enum Size {\n    Small,\n    Large(u8),\n}\n' },
    'src/shop.rs',
    'use crate::size::Size;\nfn pick() {\n    let size = Size::L▌\n}\n',
    ['arge'],
  ],
  [
    { 'Size.java': 'enum Size {\n  SMALL, LARGE\n}\n' },
    'Shop.java',
    'class Shop {\n  Size pick() {\n    return Size.L▌\n  }\n}\n',
    ['ARGE'],
  ],
  [
    { 'Size.java': 'class Size extends Library {\n  static int LARGE;\n}\n' },
    'Shop.java',
    'class Shop {\n  Size pick() {\n    return Size.L▌\n  }\n}\n',
    [],
  ],
])("with %j, a type's constants in %s are limited unless it inherits", async (files, path, document, expected) => {
  expect((await learnt(files, path, document)).allowed).toEqual(expected);
});
