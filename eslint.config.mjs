import js from '@eslint/js';
import typescript from 'typescript-eslint';

/** The folders of extension/, and the others that each may import. docs/architecture.md gives their jobs. */
const LOWER = ['completion', 'drafters', 'speculation', 'runtime', 'hub', 'workspace', 'store'];
const MAY_IMPORT = {
  editor: [
    'engine/(launch|client|supervisor|protocol|options|debounce)',
    'hub/catalog',
    'workspace/remote',
    'remote/address',
  ],
  cli: ['bench', 'server', 'training', 'engine', ...LOWER],
  bench: ['server', 'engine', ...LOWER],
  server: ['engine', ...LOWER],
  training: ['runtime', 'workspace', 'store'],
  engine: ['remote', ...LOWER],
  remote: ['completion', 'store'],
  completion: ['workspace'],
  drafters: ['speculation', 'workspace', 'store'],
  speculation: [],
  runtime: ['speculation', 'store'],
  hub: ['store'],
  workspace: [],
  store: [],
};
const OWNER_OF = { vscode: 'editor', 'onnxruntime-node': 'runtime' };

const layers = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const folders = Object.keys(MAY_IMPORT).join('|');
  const others = {
    regex: `^(\\.\\./)+(?!(${[folder, ...allowed].join('|')})(/|$))(${folders})/`,
    message: `${folder}/ may import only: ${allowed.join(', ') || 'nothing'}.`,
    // A TextGenerator reports the decode loop's statistics, so completion/ and remote/ share their types.
    allowTypeImports: folder === 'completion' || folder === 'remote',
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
