// Ruff and mypy on the Python in models/, in the environment that the training tests use too.
import { join } from 'node:path';
import { root, run } from './dependencies.mjs';

const environment = join(root, '.cache', 'training-environment');
const python = join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
const config = 'models/training/pyproject.toml';

run(process.env.FOREDRAFT_PYTHON || (process.platform === 'win32' ? 'python' : 'python3'), [
  'models/training/run.py',
  environment,
]);
run(python, ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', 'ruff==0.17.8', 'mypy==2.5.0']);
run(python, ['-m', 'ruff', 'check', '--no-cache', '--config', config, 'models']);
run(python, ['-m', 'ruff', 'format', '--no-cache', '--check', '--config', config, 'models']);
run(python, ['-m', 'mypy', '--config-file', config, '--cache-dir', '.cache/mypy', 'models/training']);
