import * as z from 'zod';
import type { SuiteName } from '../../../schemas/scenario.ts';

/** Reads a file at the top of the repository, giving null where there is none. */
export type Peek = (path: string) => string | null;

export interface Proposed {
  id: string;
  spec: string | { suite: SuiteName; run?: string };
  /** The file that suggested it. */
  from: string;
}

const manifest = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  packageManager: z.string().catch(''),
});

const CHECK_SCRIPTS = ['lint', 'typecheck', 'type-check', 'check-types', 'format:check', 'test'];
/** A scenario must end by itself and leave the files alone. The last is what `npm init` writes. */
const UNFIT_SCRIPT = /--(?:fix|write|apply|watch(?:All)?)(?![-\w]|=false)|no test specified/;
/** With any flag or file of its own, a script may run other tests than the bare runner would. */
const PLAIN_RUNNERS: [RegExp, SuiteName][] = [
  [/^vitest(?: run| --run)?$/, 'vitest'],
  [/^jest$/, 'jest'],
  [/^ava$/, 'ava'],
  [/^node --test$/, 'node'],
];
const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

function readManifest(peek: Peek): z.infer<typeof manifest> | null {
  try {
    return manifest.parse(JSON.parse(peek('package.json') ?? ''));
  } catch {
    return null;
  }
}

function firstPresent(peek: Peek, table: Record<string, string>): string | undefined {
  return Object.entries(table).find(([file]) => peek(file) !== null)?.[1];
}

function fromPackage(peek: Peek): Proposed[] {
  const { scripts = {}, packageManager = '' } = readManifest(peek) ?? {};
  const manager = /^(?:npm|pnpm|yarn|bun)\b/.exec(packageManager)?.[0] ?? firstPresent(peek, LOCKFILES) ?? 'npm';
  return CHECK_SCRIPTS.flatMap((name) => {
    const script = scripts[name]?.trim();
    if (!script || UNFIT_SCRIPT.test(script)) return [];
    const isAlone = !scripts[`pre${name}`] && !scripts[`post${name}`];
    const suite = PLAIN_RUNNERS.find(([runner]) => isAlone && runner.test(script))?.[1];
    return { id: name.replace(':', '-'), spec: suite ? { suite } : `${manager} run ${name}`, from: 'package.json' };
  });
}

function fromPytest(peek: Peek): Proposed[] {
  const always = ['pytest.ini', 'conftest.py', 'tests/conftest.py'].find((file) => peek(file) !== null);
  const naming = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements-dev.txt', 'requirements.txt'];
  const from = always ?? naming.find((file) => /\bpytest\b/.test(peek(file) ?? ''));
  const run = firstPresent(peek, { 'uv.lock': 'uv run pytest', 'poetry.lock': 'poetry run pytest' });
  return from ? [{ id: 'pytest', spec: { suite: 'pytest', ...(run && { run }) }, from }] : [];
}

function fromMakefile(peek: Peek): Proposed[] {
  const has = (target: string): boolean => new RegExp(`^${target}\\s*:(?!:?=)`, 'm').test(peek('Makefile') ?? '');
  const targets = ['lint', 'typecheck', has('test') ? 'test' : 'check'].filter(has);
  return targets.map((id) => ({ id, spec: `make ${id}`, from: 'Makefile' }));
}

function fromToolchain(peek: Peek): Proposed[] {
  return Object.entries({ 'Cargo.toml': 'cargo test', 'go.mod': 'go test ./...' })
    .filter(([file]) => peek(file) !== null)
    .map(([from, spec]) => ({ id: 'test', spec, from }));
}

/** The checks that a repository already has. A Makefile mostly wraps the others, so it only fills their gaps. */
export function proposeScenarios(peek: Peek): Proposed[] {
  const [scripts, pytest] = [fromPackage(peek), fromPytest(peek)];
  const rest = [...fromMakefile(peek), ...fromToolchain(peek)].filter(({ id }) => id !== 'test' || pytest.length === 0);
  return [...scripts, ...pytest, ...rest].filter(({ id }, at, all) => all.findIndex((other) => other.id === id) === at);
}
