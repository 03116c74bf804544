import js from '@eslint/js';
import typescript from 'typescript-eslint';

/** The folders of extension/, and the others that each may import. docs/architecture.md gives their jobs. */
const CORE = [
  'completion',
  'edits',
  'drafters',
  'speculation',
  'runtime',
  'model',
  'install',
  'documents',
  'syntax',
  'protocol',
  'store',
];
/** Small modules without dependencies, which a client's bundle can afford. */
const FOR_CLIENTS = ['protocol', 'install/catalog', 'documents/(text|globs|exclusion)'];
const MAY_IMPORT = {
  editor: [
    'client',
    ...FOR_CLIENTS,
    'documents/history/(edit-log|hunks)',
    'syntax/words',
    'documents/workspace/remote',
    'remote/address',
  ],
  lsp: ['client', ...FOR_CLIENTS, 'documents/changes', 'documents/history/(edit-log|hunks)', 'store'],
  client: [...FOR_CLIENTS, 'store/home'],
  protocol: ['install/catalog', 'model/infilling'],
  daemon: ['engine', 'remote', ...CORE],
  cli: ['lsp', 'bench', 'server', 'training', 'engine', ...CORE],
  bench: ['server', 'daemon/session', 'client/(debounce|connection)', 'engine', ...CORE],
  server: ['engine', ...CORE],
  training: ['model', 'documents', 'store'],
  engine: ['remote', ...CORE],
  remote: ['completion', 'model/infilling', 'store'],
  completion: ['documents', 'syntax', 'model/(infilling|constraint)'],
  edits: ['completion', 'documents', 'syntax'],
  drafters: ['speculation', 'runtime', 'model', 'documents', 'protocol', 'store'],
  speculation: [],
  install: ['runtime', 'model', 'speculation', 'protocol', 'store'],
  runtime: ['model', 'speculation', 'store'],
  model: ['store'],
  documents: ['syntax'],
  syntax: [],
  store: [],
};
/** These name the types of layers that they do not run: the messages carry them, or a result reports them. */
const MAY_IMPORT_ANY_TYPE = ['protocol', 'completion', 'edits', 'remote', 'model'];
const OWNER_OF = { vscode: 'editor', 'onnxruntime-node': 'runtime', '@vscode/tree-sitter-wasm': 'syntax' };

const layers = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const folders = Object.keys(MAY_IMPORT).join('|');
  const others = {
    regex: `^(\\.\\./)+(?!(${[folder, ...allowed].join('|')})(/|$))(${folders})/`,
    message: `${folder}/ may import only: ${allowed.join(', ') || 'nothing'}.`,
    allowTypeImports: MAY_IMPORT_ANY_TYPE.includes(folder),
  };
  const paths = Object.keys(OWNER_OF).filter((name) => OWNER_OF[name] !== folder);
  return {
    files: [`extension/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { paths, patterns: [others] }] },
  };
});

export default typescript.config(
  { ignores: ['dist', '.cache', 'test/fixtures'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['extension/**/*.ts', 'scripts/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  ...layers,
  {
    files: ['**/*.mjs'],
    languageOptions: { globals: { process: false, console: false, performance: false, URL: false } },
  },
);
