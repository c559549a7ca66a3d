import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';

export interface RunOptions {
  cwd: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** For a server that leaves when its input ends: the input stays open until stdout matches this. */
  openUntil?: RegExp;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface Finished {
  /** Null when a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** What git exports to hooks. A child that ran `git init` with these set would rewrite the real repository. */
const REPOSITORY_VARIABLES = [
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG',
  'GIT_CONFIG_PARAMETERS',
  'GIT_DIR',
  'GIT_GRAFT_FILE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_NAMESPACE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
];

/**
 * Leaves a watcher in the child's process group that ends the group when descriptor 3 closes.
 * The kernel closes it even when this process is killed outright, which is how Codex ends a hook.
 */
const WATCHED = `( (trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) <&- >&- 2>&- & ); exec "$@" 3<&-`;

const KEPT_OUTPUT_BYTES = 8 * 1024 * 1024;
/** How long output may still arrive after the child's exit. A daemon that left the group would hold it open for ever. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Collects a stream, keeping its end when there is too much. */
function collect(stream: Readable | null): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size > KEPT_OUTPUT_BYTES) size -= chunks.shift()?.length ?? 0;
  });
  return () => Buffer.concat(chunks).toString();
}

function killGroup(leader: number | undefined): void {
  try {
    if (leader) process.kill(-leader, 'SIGKILL');
  } catch {
    // The group has already gone.
  }
}

/** Runs a program to its end, and leaves none of its process group behind. Rejects only if `signal` aborts it. */
export async function run(
  argv: string[],
  { cwd, env, input = '', openUntil, timeoutSeconds, signal }: RunOptions,
): Promise<Finished> {
  signal?.throwIfAborted();
  const scrubbed = Object.fromEntries(REPOSITORY_VARIABLES.map((name) => [name, undefined]));
  const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', ...argv], {
    cwd,
    env: { ...process.env, ...scrubbed, ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  // A child may exit without reading its input.
  child.stdin?.on('error', () => {}).write(input);
  if (openUntil) child.stdout?.on('data', () => openUntil.test(stdout()) && child.stdin?.end());
  else child.stdin?.end();

  let timedOut = false;
  const stop = (): void => void child.stdio[3]?.destroy();
  const timer = setTimeout(
    () => {
      timedOut = true;
      stop();
    },
    Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS),
  );
  signal?.addEventListener('abort', stop);
  child.on('exit', () => {
    clearTimeout(timer);
    killGroup(child.pid);
    setTimeout(() => {
      for (const stream of child.stdio) stream?.destroy();
    }, DRAIN_MS).unref();
  });
  const code = await new Promise<number | null>((resolve, reject) =>
    child.on('close', resolve).on('error', reject),
  ).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  });
  signal?.throwIfAborted();
  return { code, stdout: stdout(), stderr: stderr(), timedOut };
}

export function runShell(command: string, options: RunOptions): Promise<Finished> {
  return run(['/bin/sh', '-c', command], options);
}

/** The end of some output, where the cause of a failure usually is. */
export function tail(output: string, characters = 2000): string {
  const text = output.trim();
  return text.length > characters ? `…${text.slice(-characters)}` : text;
}
