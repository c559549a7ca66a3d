// A scratch repository with its own HOME, remote and environment. Used by the tests, the demo and the benchmarks.
import { spawn, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { locate, STANDARD_PATH } from './programs.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(PROJECT, 'dist/cli.js');

const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[advice]
detachedHead = false
`;

/** One folder of a world, from which commands run. */
export class Place {
  constructor(root, env) {
    this.root = root;
    this.env = env;
  }

  /** The same world, from another folder. */
  at(path) {
    return Object.assign(Object.create(this), { root: this.path(path) });
  }

  path(file) {
    return resolve(this.root, file);
  }

  exists(file) {
    return existsSync(this.path(file));
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  /** Writes a map of path to content. Null deletes, and a script is made executable. */
  write(files) {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      if (content === null) rmSync(this.path(file), { recursive: true });
      else writeFileSync(this.path(file), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  /** Runs a program to its end. `out` is stdout and stderr together. */
  run(program, args, { env, input = '' } = {}) {
    const options = { cwd: this.root, env: { ...this.env, ...env }, input, encoding: 'utf8', maxBuffer: 2 ** 28 };
    const { status, signal, stdout, stderr, error } = spawnSync(program, args, options);
    if (error && error.code !== 'EPIPE') throw error;
    return { code: status, signal, stdout, stderr, out: stdout + stderr };
  }

  sh(script, options) {
    return this.run('sh', ['-ec', script], options);
  }

  /** Runs git, which must succeed, and gives what it printed. */
  git(...args) {
    const { code, stdout, out } = this.run('git', args);
    if (code !== 0) throw new Error(`git ${args.join(' ')} failed:\n${out}`);
    return stdout.trim();
  }

  /** Commits these files, through whatever hooks are installed, and gives the commit's id. */
  commit(files, message = `Change ${Object.keys(files).join(', ')}`) {
    this.write(files);
    this.git('add', '--', ...Object.keys(files));
    this.git('commit', '-q', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  push(...args) {
    return this.run('git', ['push', '-q', 'origin', ...(args.length > 0 ? args : ['HEAD'])]);
  }

  cli(...args) {
    return this.run('rlcr-check', args);
  }

  json(...args) {
    return JSON.parse(this.cli(...args, '--json').stdout);
  }

  /** Starts the CLI without waiting. `done` resolves when it ends. */
  spawnCli(args, { env, input = '' } = {}) {
    const child = spawn('rlcr-check', args, { cwd: this.root, env: { ...this.env, ...env } });
    let out = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (out += chunk));
    child.stdin.end(input);
    return { child, done: new Promise((done) => child.on('close', (code) => done({ code, out }))) };
  }
}

/** A new folder for a world, with nothing in it yet. */
export function emptyWorld(name = 'repo') {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'rlcr-')));
  const [home, bin, tmp] = ['home', 'bin', 'tmp'].map((folder) => join(top, folder));
  // What a GUI client has: git and the standard utilities.
  const barePath = [join(top, 'git-bin'), STANDARD_PATH].join(delimiter);
  const world = new Place(join(top, name), {
    HOME: home,
    PATH: [bin, barePath].join(delimiter),
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: '1',
    LC_ALL: 'C.UTF-8',
  });
  const remove = () => rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  return Object.assign(world, { top, home, bin, barePath, remove });
}

/** `files` are committed on main and pushed. `rlcr-check` on PATH is this checkout's build, unless `linked` is false. */
export function furnish(world, { files = { 'README.md': '# Scratch\n' }, linked = true, objectFormat = 'sha1' } = {}) {
  const { top, home, bin, root, env } = world;
  for (const folder of [home, bin, root, env.TMPDIR, join(top, 'git-bin')]) mkdirSync(folder);
  writeFileSync(join(home, '.gitconfig'), GIT_CONFIG);
  // Programs are linked one by one, since their folders may also hold the developer's own agent CLIs.
  symlinkSync(locate('git'), join(top, 'git-bin/git'));
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const program of ['npm', 'npx']) symlinkSync(locate(program), join(bin, program));
  if (linked) symlinkSync(CLI, join(bin, 'rlcr-check'));

  world.git('init', '-q', `--object-format=${objectFormat}`);
  world.git('init', '-q', '--bare', `--object-format=${objectFormat}`, join(top, 'remote.git'));
  world.git('remote', 'add', 'origin', join(top, 'remote.git'));
  world.commit(files, 'Initial commit');
  world.git('push', '-q', '-u', 'origin', 'main');
  return world;
}

/** Takes the options of `furnish`, and the `name` of the repository's folder. */
export function createWorld(options = {}) {
  return furnish(emptyWorld(options.name), options);
}
