import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Config } from '../../schemas/config.ts';
import type { Receipt } from '../../schemas/receipt.ts';
import { parseConfig } from '../authored/config.ts';
import { CONFIG_FILE } from '../authored/locations.ts';
import { textsAt } from '../git/blobs.ts';
import { contentDigest, outline } from '../git/content.ts';
import { isShallow, mergeBase, resolveCommit } from '../git/history.ts';
import { type OwnChange, ownChange } from '../git/own-change.ts';
import { readRefs } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { likelyTargets, namedTarget, type Refs, tipsOf } from '../loop/branch/targets.ts';
import { unique } from '../loop/lists.ts';
import { type Problem, Refusal } from '../loop/problem.ts';
import { type CoverageFacts, departures, findCoverage } from '../loop/push/coverage.ts';
import { listed, short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { readJournal } from '../store/journal.ts';
import { newestReceipts, receiptFile, receiptsAdded } from '../store/receipts.ts';
import { readCoverageFacts } from './coverage-facts.ts';
import type { Verification } from './verification.ts';

const COMMIT_RECEIPT = 'git add .rlcr/receipts && git commit -m "Add the receipt"';

/** The commit's own change. Once its target has it, that is what it changed from its first parent. */
async function changeOf(repo: Repo, commit: string, refs: Refs, { base }: Config): Promise<OwnChange> {
  const named = namedTarget(refs, base ?? null);
  const own = await ownChange(repo, commit, tipsOf(named.length > 0 ? named : likelyTargets(refs, null)));
  if (own.commits.size > 0) return own;
  const parent = await resolveCommit(repo, `${commit}^`);
  return ownChange(repo, commit, parent ? [parent] : []);
}

/** With no history to compare against, the receipt's outline still narrows it down to files or their folder. */
async function outlineDifferences(repo: Repo, { outline: accepted }: Receipt, commit: string): Promise<string[]> {
  const folders = unique(accepted.map(({ path }) => posix.dirname(path))).filter((folder) => folder !== '.');
  const entries = await outline(repo, commit, folders);
  const now = new Map(entries.map(({ path, id, mode }) => [mode === '040000' ? `${path}/` : path, short(id)]));
  const then = new Map(accepted.map(({ path, id }) => [path, id]));
  return unique([...then.keys(), ...now.keys()]).filter((path) => then.get(path) !== now.get(path));
}

/** What a failure is to name: how the commit departs from its branch's receipt or, with none, all that it changes. */
async function differences(
  repo: Repo,
  commit: string,
  own: OwnChange,
  facts: CoverageFacts,
  receipt: Receipt | undefined,
): Promise<string[]> {
  if (!receipt) return own.changes.map(({ path }) => path);
  return own.meeting === null ? outlineDifferences(repo, receipt, commit) : departures(facts, receipt);
}

/** Does a receipt in this commit cover its content? It judges by git objects, the config too, and runs nothing. */
export async function verify(repo: Repo, rev: string): Promise<Verification> {
  const commit = await resolveCommit(repo, rev);
  if (!commit) {
    const message = `${rev} is not a commit of this clone.`;
    throw new Refusal({ code: 'rev-unknown', message, fix: 'Fetch it, or name another.' });
  }
  const config = parseConfig((await textsAt(repo, commit, [CONFIG_FILE])).get(CONFIG_FILE) ?? '');
  const [refs, content] = await Promise.all([readRefs(repo, config.push.exempt), contentDigest(repo, commit)]);
  const own = await changeOf(repo, commit, refs, config);
  const added = await (own.meeting ? receiptsAdded(repo, own.meeting, commit) : newestReceipts(repo, commit));
  const targets = unique(added.receipts.flatMap(({ target }) => target ?? []));
  const otherBases = await Promise.all(targets.map((name) => mergeBase(repo, commit, tipsOf(namedTarget(refs, name)))));
  const facts = await readCoverageFacts(repo, commit, { own, content, otherBases }, added.receipts);
  const coverage = findCoverage(facts, config.push.rebased);
  if (coverage) {
    const { match, receipt } = coverage;
    return { covered: true, commit, match, receipt: receiptFile(receipt.session), paths: [], problems: [] };
  }

  const failed = { covered: false, commit, match: null };
  const [its] = added.receipts;
  const { receipts, unreadable } = its ? added : await newestReceipts(repo, commit);
  const [newest] = receipts;
  if (!newest) {
    const fix = `Once the work is accepted, commit its receipt: ${COMMIT_RECEIPT}`;
    const missing: Problem = { code: 'no-receipt', message: `${short(commit)} holds no valid receipt.`, fix };
    return { ...failed, receipt: null, paths: [], problems: [missing, ...unreadable] };
  }
  const paths = await differences(repo, commit, own, facts, its);
  const where = paths.length > 0 ? ` in ${listed(paths, 20)}` : '';
  const hint = (await isShallow(repo))
    ? ' If it was only rebased, fetch the history that shows it: git fetch --unshallow.'
    : '';
  const isAcceptedHere = readJournal(repo.commonDir).entries.some(
    ({ id, receipt }) => receipt?.content === content && existsSync(join(repo.root, receiptFile(id))),
  );
  const problem: Problem = {
    code: 'not-accepted',
    file: receiptFile(newest.session),
    message: its
      ? `${short(commit)} differs from the accepted ${short(its.head)}${where}.`
      : `${short(commit)} adds no receipt for its changes${where}.`,
    ...(isAcceptedHere
      ? { fix: 'This clone has accepted it. Commit that receipt:', commands: [COMMIT_RECEIPT] }
      : {
          fix: `Have this content accepted, and commit the new receipt.${hint}`,
          commands: [`${cliCommand(repo.root)} review`, COMMIT_RECEIPT],
        }),
  };
  return { ...failed, receipt: receiptFile(newest.session), paths, problems: [problem, ...unreadable] };
}
