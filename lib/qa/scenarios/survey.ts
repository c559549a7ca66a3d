import type { Capture, Inputs, QaReceipt, QaResult } from '../../../schemas/qa.ts';
import { sidecarOf } from '../../authored/locations.ts';
import { contentDigest } from '../../git/content.ts';
import { git, records } from '../../git/repo.ts';
import { readWorkTree } from '../../git/work-tree.ts';
import { unique } from '../../loop/lists.ts';
import { type Problem, Refusal } from '../../loop/problem.ts';
import { run } from '../../process/run.ts';
import { readAuthored } from '../../store/files.ts';
import { type Found, readQaReceipt } from '../../store/qa/receipt.ts';
import { changesSince } from '../inputs/changes.ts';
import type { Closure } from '../inputs/closure.ts';
import { digest, type Fingerprint, fingerprinter, isBookkeeping, memoized } from '../inputs/disk.ts';
import { emptyPatterns, gapOf } from '../inputs/gaps.ts';
import { expand, type Glob, globber } from '../inputs/globs.ts';
import type { Request } from '../subject.ts';
import { type Case, casesOf, declaredEnv } from './cases.ts';
import { contractDigest } from './contract.ts';
import { type Selection, type Surveyed, select } from './select.ts';

/** What stays the same from the start of a command to its end. */
export interface Survey extends Request {
  content: string;
  contract: string;
  node: string;
  modified: string[];
  cases: Surveyed[];
  fingerprint: Fingerprint;
}

const NO_CLOSURE: Closure = { inputs: [], gap: null };

/** Scenarios use the Node on PATH, which need not be the one that a hook started this tool with. */
async function nodeVersion(cwd: string): Promise<string> {
  const onPath = (await run(['node', '--version'], { cwd, timeoutSeconds: 30 })).stdout.trim() || 'none';
  return onPath === process.version ? onPath : `${onPath} (rlcr-check on ${process.version})`;
}

/** `each` leaves out what git ignores, such as a build's copy of the tests. */
async function findCases({ repo, plan }: Request, glob: Glob): Promise<Case[]> {
  const listing = plan.scenarios.some(({ each }) => each !== undefined)
    ? await git(repo, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
    : '';
  const known = new Set(records(listing, '\0'));
  return casesOf(plan.scenarios, (pattern) => glob(pattern).filter((path) => known.has(path)));
}

async function withInputs(root: string, cases: Case[], glob: Glob): Promise<Surveyed[]> {
  // The parser and the resolver are native, and slow to load.
  const closureOf = cases.some(({ entries }) => entries.length > 0)
    ? (await import('../inputs/closure.ts')).closures(root)
    : () => NO_CLOSURE;
  return cases.map((one) => {
    const closure = closureOf(expand(one.entries, glob));
    return {
      ...one,
      inputs: unique([...expand(one.surfaces, glob), ...closure.inputs]).filter((name) => !isBookkeeping(name)),
      gap: gapOf(one, closure, glob),
      variables: Object.fromEntries(declaredEnv(one, process.env).map((variable) => [variable[0], digest(variable)])),
    };
  });
}

export function readPrior({ repo, plan, branch }: Request): Found<QaReceipt> {
  return readQaReceipt(repo.root, { plan: plan.path, branch });
}

function refuseEmptyPatterns(request: Request, cases: Case[], glob: Glob): void {
  const empty = cases.flatMap((one) => emptyPatterns(one, glob).map((pattern) => ({ one, ...pattern })));
  if (empty.length === 0 || request.lockedPlan) return;
  const captures = [...(readPrior(request).value?.captures.values() ?? [])];
  const problems = empty
    // A pattern whose last file has just been deleted is no slip, and the deletion must be tested.
    .filter(({ matches }) => !captures.some(({ inputs }) => [...inputs.keys()].some(matches)))
    .map(
      ({ one, key, pattern }): Problem => ({
        code: `${key}-unmatched`,
        file: one.file,
        line: one.line,
        message: `The ${key} ${pattern} of scenario ${one.id} matches no file.`,
        fix: 'Correct it or remove it. It is a path or a glob from the repository root, and letter case counts.',
      }),
    );
  if (problems.length > 0) throw new Refusal(...problems.slice(0, 20));
}

export async function survey(request: Request): Promise<Survey> {
  const { repo, plan, head, lockedPlan = plan.path } = request;
  const glob = globber(repo.root);
  const [content, node, { modified }, cases] = await Promise.all([
    contentDigest(repo, head),
    nodeVersion(repo.root),
    readWorkTree(repo),
    findCases(request, glob),
  ]);
  refuseEmptyPatterns(request, cases, glob);
  return {
    ...{ ...request, content, node, modified },
    contract: contractDigest(plan, readAuthored(repo.root, lockedPlan) ?? ''),
    cases: await withInputs(repo.root, cases, glob),
    fingerprint: fingerprinter(repo.root),
  };
}

/** Selects against the disk as it is now, which the scenarios that have run may have changed. */
export async function selectNow(
  found: Survey,
  prior: Found<QaReceipt>,
  full: string | null,
  captures = prior.value?.captures ?? new Map<string, Capture>(),
): Promise<Selection> {
  const { repo, plan } = found;
  const glob = globber(repo.root);
  return select({
    ...found,
    cases: found.cases.map((one) => ({ ...one, inputs: unique([...one.inputs, ...expand(one.surfaces, glob)]) })),
    captures,
    changesSince: await changesSince(repo, unique([...captures.values()].map(({ held_at }) => held_at)), found),
    fingerprint: memoized(found.fingerprint),
    settings: found.config.qa,
    planFiles: [plan.path, sidecarOf(plan.path)],
    full: full ?? prior.lacking,
  });
}

export function inputsNow({ fingerprint }: Survey, names: string[]): Inputs {
  return new Map(unique(names).map((name) => [name, fingerprint(name)]));
}

export interface Observation {
  result: QaResult;
  evidence: string;
  seconds: number | null;
  inputs: Inputs;
}

/** The one place where a result gets its head. */
export function stamp(found: Survey, { id, definition, variables }: Surveyed, observed: Observation): Capture {
  const { head, content, contract, node, modified } = found;
  const dirty = modified.length > 0;
  return { id, ...observed, head, content, held_at: head, dirty, definition, contract, node, env: variables };
}
