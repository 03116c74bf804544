import { expect, test } from 'vitest';
import { scanBrackets } from '../../extension/syntax/brackets';
import { LANGUAGES, languageOf } from '../../extension/syntax/languages/list';
import { codeOf, literalAtEnd } from '../../extension/syntax/lexer';

/** By extension. `yes` stands in code, and `no` in a string or a comment. The brackets of the code pair. */
const SAMPLES = {
  py: 'yes(f"no {yes} (", """no\n)""")  # no (',
  js: "yes(/'[(]/, `no ${yes('no')}`) /* no ( */ // no '",
  ts: 'yes("no \\" (") // no',
  tsx: 'yes(<a b="no (">{yes}</a>) // no',
  go: "yes(`no \\`, '(') // no",
  rs: "fn yes<'a>(yes: &'a str) { yes('(', r#\"no \"(\"#) } /* no /* ( */ no */",
  java: 'yes("""\nno ("""); // no',
  kt: 'yes("no ${yes} (") /* no /* ( */ no */',
  cs: 'yes(@"no \\", $"no {yes}"); // no (',
  cpp: 'yes(R"x(no ")x", 1\'000); // no (',
  php: 'yes("no {$yes}"); # no (\n#[yes]',
  rb: 'yes("no #{yes} (", /\'/) # no',
  html: '<yes a="no"><!-- no ( --><script>yes("no") // no\n</script>',
  xml: '<yes a="no"><!-- no ( --></yes>',
  vue: '<yes>{{ yes("no") }}</yes><style>/* no */ yes {}</style>',
  svelte: '<yes>{yes("no")}</yes><!-- no -->',
  tex: '\\yes{\\{} % no (',
  json: '[yes, "no ("] // no',
  yaml: "yes: 'no \\' # no (\nyes#yes: 1",
  toml: "yes = '''no\n(''' # no",
  css: 'yes { yes: url(//yes) "no" } /* no ( */',
  scss: 'yes { yes: url(http://yes) } // no (',
  sh: 'yes $# "no $(yes)" \\( # no (',
  ps1: 'yes "no \\" <# no ( #> yes',
  mk: 'yes: $(yes) # no (',
  dockerfile: 'yes ["no"] # no (',
  tf: 'yes = "no ${yes}" // no (',
  sql: "yes('no \\', yes) -- no (",
  swift: 'yes("no \\(yes) (") // no',
  dart: "yes('no ${yes} (') // no",
  scala: 'yes(s"no ${yes}", \'yes) // no (',
  groovy: 'yes("no ${yes}", \'no\') // no (',
  mm: '[yes yes:@"no"]; // no (',
  zig: 'yes("no"); // no (',
  lua: 'yes([[no (]]) --[[ no ]] yes -- no (',
  r: 'yes("no\n(") # no',
  jl: 'yes(yes\', "no $(yes)") #= no ( =#',
  ex: 'yes(?(, "no #{yes}") # no',
  erl: 'yes($(, "no") % no (',
  pl: 'yes($#yes, "no") # no (',
  hs: 'yes\' (yes "no") {- no ( -} -- no',
  ml: 'yes (\'yes, "no") (* no ( *)',
  lisp: '(yes \'yes "no (") ;; no )',
};

test.each(Object.entries(SAMPLES))('in .%s, code is told from strings and comments', (extension, text) => {
  const file = { path: `a.${extension}` };
  expect(codeOf(text, file).match(/yes|no/g)).toEqual(text.match(/yes/g));
  expect(scanBrackets(`${text}\n`, file)).toMatchObject({ open: [], isCrossed: false, hasLoneQuote: false });
});

test('every language but plain prose has a sample', () => {
  const covered = new Set(Object.keys(SAMPLES).map((extension) => languageOf({ path: `a.${extension}` })));
  const missing = LANGUAGES.filter((language) => !covered.has(language)).map(({ ids }) => ids[0]);
  expect(missing).toEqual(['markdown', 'restructuredtext']);
});

test.each([
  ['a.py', 'x = """half\nwritten', 'string'],
  ['a.js', 'x = `a ${half', undefined],
  ['a.rs', '/* a /* b */ half', 'comment'],
  ['A.PY', 'x  # half', 'comment'],
])('in %s, the half-typed %j ends in: %s', (path, text, kind) => {
  expect(literalAtEnd(text, { path })).toBe(kind);
});
