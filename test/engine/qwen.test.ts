// Downloads Qwen2.5-Coder-0.5B (1 GB), so it runs only with FOREDRAFT_TEST_QWEN=1.
import { expect, test } from 'vitest';
import { foredraft } from '../support/command-line';
import { REAL_HOME } from '../support/models';
import { accept } from '../support/scripted';

// Only the code after the cursor gives the variable's name.
const DOCUMENT = 'def area(radius):\n    ▌\n    return 3.14159 * radius_squared\n';

test.runIf(process.env.FOREDRAFT_TEST_QWEN).each(['anchored', 'standard'])(
  'Qwen fills in the middle with the %s template',
  async (template) => {
    const [prefix, suffix] = DOCUMENT.split('▌');
    const { lines } = await foredraft(['complete', '--stdin', '--model', 'qwen-0.5b', '--template', template], {
      input: [{ path: 'circle.py', prefix, suffix, trigger: 'invoke' }],
      env: { FOREDRAFT_HOME: REAL_HOME },
    });
    expect(accept(DOCUMENT, lines[0])).toMatch(/^def area\(radius\):\n {4}radius_squared = radius.*\n {4}return/);
  },
);
