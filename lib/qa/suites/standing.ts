import { join } from 'node:path';
import type { Source, SuiteRecord } from '../../../schemas/suite.ts';
import { readBytes } from '../../store/files.ts';
import type { Matcher } from '../inputs/globs.ts';
import { describeChange } from '../inputs/names.ts';
import { addedOrDeleted, changedShared, type Standing, sourcesOf, verdictsOf } from './reach.ts';
import type { Edit, Place, Reaches } from './runner.ts';
import { type Disk, type SuiteScenario, surelyTests } from './tests.ts';

/** A run selects more than once, and an edit is worth parsing only the first time. */
const compared = new WeakMap<Source, { fingerprint: string; reaches: Reaches }>();

export function placeOf(root: string, { runner, run, env }: SuiteScenario, record?: SuiteRecord): Place {
  // Under NODE_TEST_CONTEXT, which a surrounding `node --test` sets, a nested one runs nothing and exits 0.
  const variables = { ...process.env, NODE_TEST_CONTEXT: undefined, ...(Array.isArray(env) ? {} : env) };
  const PATH = `${join(root, 'node_modules/.bin')}:${(variables as NodeJS.ProcessEnv).PATH ?? ''}`;
  return {
    root,
    command: run?.trim() ?? runner.command(root),
    env: { ...variables, PATH },
    memo: record?.memo,
  };
}

async function judgeEdits(
  disk: Disk,
  scenario: SuiteScenario,
  record: SuiteRecord,
  sources: Source[],
): Promise<Map<Source, Reaches>> {
  const judged = new Map<Source, Reaches>();
  const edits = new Map<Source, Edit>();
  for (const source of sources) {
    const [{ path }, now, last] = [source, disk.fingerprint(source.path), compared.get(source)];
    if (now === source.fingerprint) continue;
    const text = source.bytes.toString();
    // It stands unless the runner can do better, which it cannot for a deleted file or a new mode.
    judged.set(source, last?.fingerprint === now ? last.reaches : () => describeChange(path, source.fingerprint, now));
    const after = last?.fingerprint === now ? text : (readBytes(disk.root, path)?.toString() ?? text);
    if (after !== text) edits.set(source, { path, before: text, after });
  }
  if (edits.size === 0) return judged;
  const answers = await scenario.runner.compare([...edits.values()], placeOf(disk.root, scenario, record));
  for (const [at, source] of [...edits.keys()].entries()) {
    const reaches = answers[at];
    if (!reaches) continue;
    judged.set(source, reaches);
    compared.set(source, { fingerprint: disk.fingerprint(source.path), reaches });
  }
  return judged;
}

/** Holds a suite's record against the disk as it is now. */
export async function standingOf(
  disk: Disk,
  scenario: SuiteScenario,
  record: SuiteRecord,
  isIgnored: Matcher,
): Promise<Standing> {
  const sources = sourcesOf(record);
  const isTest = surelyTests(scenario, record);
  const whole =
    changedShared(record, disk.fingerprint) ?? addedOrDeleted(record, disk.listing, { sources, isTest, isIgnored });
  return {
    whole,
    verdicts: whole ? new Map() : verdictsOf(record.files, await judgeEdits(disk, scenario, record, sources)),
    claims: [...sources.map(({ path }) => path), ...record.shared.keys(), ...record.others],
  };
}
