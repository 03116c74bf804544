import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, vi } from 'vitest';
import { folderWith, writeFiles } from '../support/files';

const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'chat.disableAIFeatures': true,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'files.autoSave': 'off',
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'npm.fetchOnlinePackageInfo': false,
  'json.schemaDownload.enable': false,
  'editor.quickSuggestions': { other: 'off', comments: 'off', strings: 'off' },
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'security.workspace.trust.startupPrompt': 'never',
  'editor.minimap.enabled': false,
};
const GHOST = '.ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text';

function findChromium() {
  const found = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? found.find(existsSync);
}

/** The files of an extension with the id PUBLISHER.NAME, for `openEditor`. By default it starts with the window. */
export function standInExtension(id, source, manifest = {}) {
  const [publisher, name] = id.split('.');
  const basics = { name, publisher, version: '1.0.0', engines: { vscode: '^1.100.0' }, main: 'main.js' };
  return {
    [`${id}-1.0.0/package.json`]: JSON.stringify({ ...basics, activationEvents: ['*'], ...manifest }),
    [`${id}-1.0.0/main.js`]: source,
  };
}

export const eventually = (check, timeout = 20_000) => vi.waitFor(check, { timeout, interval: 100 });

/** code-server with the packaged VSIX, in a browser that reaches nothing else. CODE_SERVER names its conda prefix. */
export async function openEditor({
  files,
  settings,
  userSettings = {},
  remoteSettings = {},
  isTrusted = true,
  env = {},
  extensions = {},
}) {
  const prefix = process.env.CODE_SERVER ?? resolve('.cache/code-server');
  const [folder, data, installed] = [join(folderWith(), 'project'), folderWith(), folderWith(extensions)];
  writeFiles(folder, files);
  writeFiles(data, {
    'User/settings.json': JSON.stringify({ ...QUIET, ...userSettings, ...settings }),
    'Machine/settings.json': JSON.stringify(remoteSettings),
  });
  const node = join(prefix, 'bin/node');
  const args = [
    join(prefix, 'share/code-server/out/node/entry.js'),
    '--user-data-dir',
    data,
    '--extensions-dir',
    installed,
    '--config',
    join(data, 'config.yaml'),
  ];
  const options = { env: { ...process.env, EXTENSIONS_GALLERY: '{}', ...env } };
  execFileSync(
    node,
    [...args, '--install-extension', resolve(`foredraft-${process.platform}-${process.arch}.vsix`)],
    options,
  );
  const flags = '--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy';
  const server = spawn(node, [...args, ...flags.split(' '), ...(isTrusted ? ['--disable-workspace-trust'] : [])], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let output = '';
  server.stdout.on('data', (text) => (output += text));
  const url = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)[0]);
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  // The windows of one browser profile share their extensions' global state, as those of the desktop editor do.
  const profile = await browser.newContext({ viewport: { width: 1100, height: 620 } });
  return {
    ...(await openWindow(profile, url, folder)),
    data,
    anotherWindow: (more) => openWindow(profile, url, folderWith(more)),
    async close() {
      await browser.close();
      process.kill(-server.pid, 'SIGKILL');
      await once(server, 'exit');
    },
  };
}

async function openWindow(profile, url, folder) {
  const page = await profile.newPage();
  await page.goto(`${url}/?folder=${encodeURIComponent(folder)}`);
  const status = page.locator('[id="foredraft.foredraft.status"]');
  await status.waitFor({ timeout: 90_000 });
  const input = page.locator('.quick-input-box input');

  const editor = {
    page,
    status,
    folder,
    /** Chooses the entry with this text in the quick pick that is open, once it is there. */
    async pick(text, typed = text) {
      await input.fill(typed);
      await page.locator('.quick-input-list .monaco-list-row:visible', { hasText: text }).first().click();
    },
    async command(title) {
      await page.keyboard.press('F1');
      await editor.pick(title, `>${title}`);
    },
    async open(name) {
      await page.keyboard.press('F1');
      await editor.pick(name);
      await page.locator('.tab.active', { hasText: name }).waitFor();
      await page.locator('.editor-instance .view-lines').last().click();
      await page.keyboard.press('Control+End');
    },
    type: (text, delay = 60) => page.keyboard.type(text, { delay }),
    /** Ghost text comes as spans in no order, so they are sorted by where they are. */
    ghost: () =>
      page.locator(GHOST).evaluateAll((spans) =>
        spans
          .map((span) => ({ box: span.getBoundingClientRect(), text: span.textContent }))
          .sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left)
          .map(({ text }) => text.replaceAll('\u00a0', ' '))
          .join(''),
      ),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key, { delay: 20 });
    },
    /** The texts that decorations add, which are in style sheets and not in the page. */
    drawn: () =>
      page.locator('.view-lines span[class*="ced-"]').evaluateAll((spans) =>
        spans
          .flatMap((span) => ['::before', '::after'].map((side) => getComputedStyle(span, side).content))
          .filter((text) => text !== 'none')
          .join(' ')
          .replaceAll('\u00a0', ' '),
      ),
    expectDrawn: (pattern) => eventually(async () => expect(await editor.drawn()).toMatch(pattern)),
    /** Dismisses ghost text, which has Tab first, until a next edit's hint is there. */
    expectHint: (pattern) =>
      eventually(async () => {
        if (await editor.ghost()) await editor.press('Escape');
        expect(await editor.drawn()).toMatch(pattern);
      }),
    /** In the dialog for a file that is open. */
    async chooseFile(path) {
      await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).waitFor();
      await page.waitForTimeout(1000); // the dialog lists its folder first, and then follows the path
      await input.fill(path);
      await page.waitForTimeout(1000);
      await page.keyboard.press('Enter');
    },
    expectGhost: (text) => eventually(async () => expect(await editor.ghost()).toContain(text)),
    expectStatus: (pattern, timeout?) =>
      eventually(async () => expect(await status.textContent()).toMatch(pattern), timeout),
    notification: (text) => page.locator('.notification-list-item', { hasText: text }).first(),
    async expectSaved(name, pattern) {
      await page.keyboard.press('Control+S');
      await eventually(() => expect(readFileSync(join(folder, name), 'utf8')).toMatch(pattern));
    },
    async tooltip() {
      await page.mouse.move(0, 0);
      await status.hover();
      return page.locator('.monaco-hover:visible', { hasText: /^Foredraft/ }).innerText();
    },
    async reload(afterMs = 2000) {
      await page.waitForTimeout(afterMs); // the editor stores extension state a moment later
      await page.reload();
      await status.waitFor({ timeout: 90_000 });
    },
    /** A tooltip would cover the notifications. */
    leaveStatusBar: () => page.mouse.move(600, 200),
    async menu(entry) {
      await status.click();
      await editor.pick(entry);
    },
    /** Types into the input box whose prompt has these words, once it is there. */
    async answer(prompt, text) {
      await page.locator('.quick-input-widget', { hasText: prompt }).waitFor();
      await input.fill(text);
      await input.press('Enter');
    },
  };
  return editor;
}
