/**
 * Runs inside a scenario's Node processes, and notes each path of the repository that they consult.
 * A note is `read`, `list` or `tree`, a space, the path and a NUL. Each is written at once, so a kill loses none.
 */
import childProcess from 'node:child_process';
import fs from 'node:fs';
import Module from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

type Kind = 'read' | 'list' | 'tree';
type Variables = Record<string, string | undefined>;

const { existsSync, openSync, writeSync } = fs;
const { RLCR_TRACE_FILE = '', RLCR_TRACE_ROOT = '' } = process.env;
const PRELOAD = `--require ${JSON.stringify(__filename)}`;
const noted = new Set<string>();
let trace: number | undefined;

function note(kind: Kind, target: unknown): void {
  if (typeof target !== 'string' && !(target instanceof URL) && !Buffer.isBuffer(target)) return;
  const path = target instanceof URL ? fileURLToPath(target) : resolve(String(target));
  const entry = `${kind} ${path}\0`;
  if (!`${path}/`.startsWith(`${RLCR_TRACE_ROOT}/`) || noted.has(entry)) return;
  noted.add(entry);
  trace ??= openSync(RLCR_TRACE_FILE, 'a');
  writeSync(trace, entry);
}

/** Has `before` see the arguments of each call, which it may change. */
function watch(owner: object, names: string[], before: (args: unknown[]) => void): void {
  const functions = owner as Record<string, (...args: unknown[]) => unknown>;
  for (const name of names) {
    const original = functions[name];
    if (!original) continue;
    functions[name] = new Proxy(original, {
      apply(target, self, args) {
        try {
          before(args);
        } catch {
          // The call itself reports bad arguments, in the words that the scenario expects.
        }
        return Reflect.apply(target, self, args);
      },
    });
  }
}

function watchFs(names: string[], before: (args: unknown[]) => void): void {
  watch(fs, [...names, ...names.map((name) => `${name}Sync`)], before);
  watch(fs.promises, names, before);
}

function isWriteOnly(flags: unknown): boolean {
  return typeof flags === 'number' ? (flags & fs.constants.O_WRONLY) !== 0 : /^[wa][xs]?$/.test(String(flags));
}

/** Node looks for a module without going through `fs`, and a file that is not there today may shadow one tomorrow. */
function noteCandidates([request, parent]: unknown[]): void {
  if (!/^[./]/.test(String(request))) return;
  const base = resolve(dirname((parent as { filename?: string } | null)?.filename ?? 'repl'), String(request));
  if (base.includes('/node_modules/')) return;
  const extensions = Object.keys(require.extensions);
  const stems = existsSync(`${base}/`) ? [base, `${base}/index`] : [base];
  for (const path of [base, ...stems.flatMap((stem) => extensions.map((end) => stem + end))]) note('read', path);
}

/** A child may not be Node, and then the files on its command line are all that can be known. */
function noteArguments(words: unknown[], cwd: unknown): void {
  const folder = cwd instanceof URL ? fileURLToPath(cwd) : String(cwd ?? '.');
  for (const word of words.flatMap((one) => [String(one), ...String(one).split(/[\s'"=<;|&()]+/)])) {
    if (word && existsSync(resolve(folder, word))) note('read', resolve(folder, word));
  }
}

/** A child that is given an environment of its own is traced all the same. */
function traced(env: Variables): Variables {
  const options = env.NODE_OPTIONS ?? '';
  const NODE_OPTIONS = options.includes(PRELOAD) ? options : `${PRELOAD} ${options}`;
  return { RLCR_TRACE_FILE, RLCR_TRACE_ROOT, ...env, NODE_OPTIONS };
}

function followChild([options]: unknown[]): void {
  const child = options as { args: string[]; cwd?: unknown; envPairs: string[] };
  noteArguments(child.args, child.cwd);
  const env = Object.fromEntries(child.envPairs.map((pair) => pair.split(/=(.*)/s)));
  child.envPairs = Object.entries(traced(env)).map(([name, value]) => `${name}=${value}`);
}

function followSyncChild(args: unknown[]): void {
  const at = args.findIndex((arg) => typeof arg === 'object' && arg !== null && !Array.isArray(arg));
  const options = args[at] as { cwd?: unknown; env?: Variables } | undefined;
  noteArguments([args[0], ...(Array.isArray(args[1]) ? args[1] : [])], options?.cwd);
  if (options?.env) args[at] = { ...options, env: traced(options.env) };
}

if (RLCR_TRACE_FILE && RLCR_TRACE_ROOT) {
  const reads = ['readFile', 'copyFile', 'openAsBlob', 'stat', 'lstat', 'access', 'exists', 'readlink', 'realpath'];
  watchFs(reads, ([path]) => note('read', path));
  watchFs(['open'], ([path, flags]) => isWriteOnly(flags) || note('read', path));
  watchFs(['cp'], ([path]) => note('tree', path));
  watchFs(['readdir', 'opendir'], ([path, options]) =>
    note((options as { recursive?: boolean } | undefined)?.recursive ? 'tree' : 'list', path),
  );
  watch(process, ['loadEnvFile'], ([path]) => note('read', path ?? '.env'));
  watch(process, ['dlopen'], ([, path]) => note('read', path));
  watch(Module, ['_resolveFilename'], noteCandidates);
  watch(childProcess.ChildProcess.prototype, ['spawn'], followChild);
  watch(childProcess, ['spawnSync', 'execSync', 'execFileSync'], followSyncChild);
  Module.syncBuiltinESMExports();
}
