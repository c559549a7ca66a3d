// Puts the pinned agent CLIs into a scratch world, each talking to a scripted model of its own.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { PROJECT } from '../support/world.js';
import { startModel } from './model.js';

const BIN = join(PROJECT, 'test/hosts/node_modules/.bin');
const FOR_AN_HOUR = { status: 429, headers: { 'retry-after': '3600' } };

/**
 * `configure` writes the CLI's user settings and gives its environment. `args` start a chat.
 * `shell`, `read`, `write` and `edit` make tool calls. `rateLimit` is a reply on which it soon gives up.
 */
export const AGENTS = {
  claude: {
    configure: ({ home }, url) => ({
      CLAUDE_CONFIG_DIR: join(home, '.claude'),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    rateLimit: FOR_AN_HOUR,
    args: () => ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
    shell: (command) => ({ tool: 'Bash', input: { command } }),
    write: (path, content) => ({ tool: 'Write', input: { file_path: path, content } }),
    read: (path) => ({ tool: 'Read', input: { file_path: path, limit: 50 } }),
    edit: (path, old_string, new_string) => ({ tool: 'Edit', input: { file_path: path, old_string, new_string } }),
  },
  codex: {
    configure(world, url) {
      world.write({
        [join(world.home, '.codex/config.toml')]: `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
`,
      });
      return { SCRIPTED_API_KEY: 'dummy' };
    },
    rateLimit: { status: 429 },
    args: (world) => [
      ...['exec', '--trust', '--dangerously-bypass-hook-trust'],
      ...['-s', 'workspace-write', '--add-dir', world.path('.git'), '-'],
    ],
    shell: (cmd) => ({ tool: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } }),
    write: (path, content) => ({
      tool: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch\n`,
    }),
    read: (path) => AGENTS.codex.shell(`cat ${path}`),
    edit: (path, from, to) => ({
      tool: 'apply_patch',
      input: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`,
    }),
  },
  gemini: {
    configure(world, url) {
      const settings = {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-pro' },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      };
      world.write({ [join(world.home, '.gemini/settings.json')]: JSON.stringify(settings) });
      return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy', GEMINI_CLI_TRUST_WORKSPACE: 'true' };
    },
    rateLimit: { status: 429, error: { code: 429, message: 'You have exhausted your capacity on this model.' } },
    args: () => ['--approval-mode', 'yolo'],
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
    write: (path, content) => ({ tool: 'write_file', input: { file_path: path, content } }),
    read: (path) => ({ tool: 'read_file', input: { file_path: path } }),
    edit: (path, old_string, new_string) => ({
      tool: 'replace',
      input: { file_path: path, instruction: 'Edit it.', old_string, new_string },
    }),
  },
  copilot: {
    configure: (_, url) => ({
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_TYPE: 'anthropic',
      COPILOT_PROVIDER_BASE_URL: url,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'claude-sonnet-4.5',
      // It unpacks itself at its first start, which every world would repeat.
      XDG_CACHE_HOME: join(BIN, '../.cache'),
    }),
    rateLimit: FOR_AN_HOUR,
    args: () => ['--allow-all-tools', '--no-ask-user', '--trust-folder'],
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
    write: (path, content) => ({ tool: 'create', input: { path, file_text: content } }),
    read: (path) => ({ tool: 'view', input: { path, view_range: [1, 50] } }),
    edit: (path, old_str, new_str) => ({ tool: 'edit', input: { path, old_str, new_str } }),
  },
  opencode: {
    configure(world, url) {
      const provider = { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } };
      const settings = { model: 'anthropic/claude-sonnet-4-5', provider };
      world.write({ [join(world.home, '.config/opencode/opencode.json')]: JSON.stringify(settings) });
      const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
      return {
        ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        npm_config_offline: 'true',
      };
    },
    rateLimit: { status: 429, headers: { 'retry-after': '1' } },
    args: () => ['run', '--auto', '--title', 'test'],
    shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
    write: (path, content) => ({ tool: 'write', input: { filePath: path, content } }),
    read: (path) => ({ tool: 'read', input: { filePath: path, limit: 50 } }),
    edit: (path, oldString, newString) => ({ tool: 'edit', input: { filePath: path, oldString, newString } }),
  },
};

/** Puts the CLI on the world's PATH, and gives the model behind it. */
export async function installAgent(world, name) {
  const isOnline = Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal);
  if (isOnline) throw new Error('Only loopback may be up. Run these tests with: npm run test:hosts');
  const model = await startModel();
  onTestFinished(model.close);
  symlinkSync(join(BIN, name), join(world.bin, name));
  Object.assign(world.env, AGENTS[name].configure(world, model.url));
  return model;
}

/** Runs a program without blocking, since the models answer from this process. */
export function launch(world, program, args, input = '') {
  const child = spawn(program, args, { cwd: world.root, env: world.env, timeout: 240_000 });
  let out = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (out += chunk));
  child.stdin.end(input);
  return new Promise((done, fail) => child.on('close', (code) => done({ code, out })).on('error', fail));
}

/** The command line of every live process that has this world's HOME, whatever its group or session. */
export function processesOf({ home }) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`);
      return isOurs ? [readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ')] : [];
    } catch {
      return [];
    }
  });
}

export function expectNoProcess(world) {
  return expect.poll(() => processesOf(world), { timeout: 20_000 }).toEqual([]);
}
