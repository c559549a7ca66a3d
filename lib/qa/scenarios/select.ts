import type { Config } from '../../../schemas/config.ts';
import type { Capture } from '../../../schemas/qa.ts';
import { unique } from '../../loop/lists.ts';
import { short } from '../../loop/text/wording.ts';
import { matcher } from '../inputs/globs.ts';
import { describeChange, manifestOf } from '../inputs/names.ts';
import type { Case } from './cases.ts';
import { type Changed, fullRunTrigger } from './triggers.ts';

/** A case, with what can be known of its inputs without running it. */
export interface Surveyed extends Case {
  /** The files of its surfaces and of its import closure. */
  inputs: string[];
  /** Why its inputs are not known well enough for it ever to carry. */
  gap: string | null;
  /** A digest for each declared variable. */
  variables: Record<string, string>;
}

/** All that the choice depends on. */
export interface Facts {
  head: string;
  content: string;
  contract: string;
  node: string;
  cases: Surveyed[];
  captures: Map<string, Capture>;
  /** What changed since each commit at which a capture held. There is no entry for one that the clone lacks. */
  changesSince: Map<string, Changed[]>;
  fingerprint: (name: string) => string;
  settings: Config['qa'];
  /** The plan and its sidecar, whose edits are judged scenario by scenario. */
  planFiles: string[];
  /** Why nothing may carry, where that is known beforehand. */
  full: string | null;
}

export interface Decision {
  case: Surveyed;
  action: 'run' | 'carry';
  reason: string;
  smoke: boolean;
  /** Whether its capture, of any result, was made on this very content and these very inputs. */
  current: boolean;
}

export interface Selection {
  fullRunReason: string | null;
  decisions: Decision[];
}

const SAME_HEAD = 'it last ran at this same head, and a result is never carried from there';

export function smokeFailure(id: string): string {
  return `the smoke scenario ${id} did not pass`;
}

/** Judged against the inputs of the last live run, however often that has been carried since. */
function changedInput(one: Surveyed, capture: Capture, { fingerprint, changesSince }: Facts): string | null {
  const changed = [...capture.inputs.keys()].filter((name) => fingerprint(name) !== capture.inputs.get(name));
  const added = one.inputs.filter((name) => !capture.inputs.has(name));
  const names = [...changed, ...added];
  // A listing changes along with a file, and the file is the better explanation.
  const name = names.find((candidate) => !candidate.endsWith('/')) ?? names[0];
  if (name !== undefined) {
    const more = names.length > 1 ? ` (and ${names.length - 1} more of its inputs)` : '';
    return describeChange(name, capture.inputs.get(name), fingerprint(name)) + more;
  }
  if (capture.dirty) return null;
  // Git sees what the disk does not: a submodule, a link's target, a commit that an uncommitted edit undoes.
  const isSurface = matcher(one.surfaces);
  const unseen = changesSince.get(capture.held_at)?.find(({ path }) => capture.inputs.has(path) || isSurface(path));
  return unseen ? `${unseen.path} changed` : null;
}

function changedSetting(one: Surveyed, capture: Capture, { node }: Facts): string | null {
  if (capture.node !== node) return `the Node version changed from ${capture.node} to ${node}`;
  const variable = Object.keys(one.variables).find((name) => one.variables[name] !== capture.env[name]);
  return variable === undefined ? null : `the environment variable ${variable} changed`;
}

function flawOf({ result, dirty, head }: Capture): string | null {
  if (result !== 'pass') return `it ${result === 'fail' ? 'failed' : 'was blocked'} at ${short(head)}`;
  return dirty ? `its result at ${short(head)} is dirty: tracked files were modified` : null;
}

/** Gives, for a capture, the change since it last held that calls for a full run. */
function triggers(facts: Facts): (capture: Capture) => string | null {
  const { cases, captures, changesSince, planFiles } = facts;
  const surfaces = cases.map((one) => matcher(one.surfaces));
  const claimed = new Set(planFiles);
  for (const { inputs } of cases) for (const name of inputs) claimed.add(name);
  for (const { inputs } of captures.values()) for (const name of inputs.keys()) claimed.add(name);
  const isClaimed = (path: string): boolean =>
    claimed.has(path) || claimed.has(manifestOf(path)) || surfaces.some((matches) => matches(path));
  const triggerIn = fullRunTrigger(facts.settings, isClaimed);
  const since = new Map([...changesSince].map(([commit, changes]) => [commit, triggerIn(changes)]));
  return ({ contract, held_at }) => {
    if (contract !== facts.contract) return "the plan's acceptance contract changed";
    if (since.has(held_at)) return since.get(held_at) ?? null;
    return `this clone lacks ${short(held_at)}, the receipt's commit (if it is shallow: git fetch --unshallow)`;
  };
}

/** The marked scenarios, an `each` by its quickest file. If none that can be run is marked, the quickest that passed. */
function chooseSmoke({ cases, captures }: Facts): Set<Surveyed> {
  const cost = ({ id }: Surveyed): number => {
    const capture = captures.get(id);
    return (capture?.result === 'pass' ? capture.seconds : null) ?? Number.MAX_VALUE;
  };
  const quickestFirst = cases.toSorted((one, other) => cost(one) - cost(other));
  const marked = quickestFirst.filter(({ smoke }) => smoke);
  const chosen = unique(marked.map(({ scenario }) => scenario)).flatMap(
    (id) => marked.find(({ scenario }) => scenario === id) ?? [],
  );
  const quickest = quickestFirst.find((one) => one.run && cost(one) < Number.MAX_VALUE);
  return new Set(chosen.some(({ run }) => run) || !quickest ? chosen : [...chosen, quickest]);
}

/** Decides for each case whether it runs or carries. Whatever is in doubt runs. */
export function select(facts: Facts): Selection {
  const { cases, captures, head } = facts;
  const [triggerFor, smokes] = [triggers(facts), chooseSmoke(facts)];
  const judged = cases.map((one) => {
    const capture = captures.get(one.id);
    if (!capture) return { one, capture, change: null, current: false };
    const change =
      capture.definition === one.definition ? changedInput(one, capture, facts) : 'the scenario was edited';
    const current = !change && capture.content === facts.content && capture.contract === facts.contract;
    return { one, capture, change, current };
  });
  const failedSmoke = judged.find(
    ({ one, capture, current }) => smokes.has(one) && !one.run && current && capture?.result !== 'pass',
  );
  const full = facts.full ?? (failedSmoke ? smokeFailure(failedSmoke.one.id) : null);

  const decisions = judged.map(({ one, capture, change, current }): Decision => {
    const smoke = smokes.has(one);
    const decided = (action: Decision['action'], reason: string): Decision => ({
      case: one,
      action,
      reason,
      smoke,
      current,
    });
    if (!capture) return decided('run', full ?? 'it is new: no result is on record');
    // Nobody is asked to drive a scenario twice on the same content.
    if (!one.run && current && !flawOf(capture)) {
      return decided('carry', `it was recorded on this content, at ${short(capture.head)}`);
    }
    const reason =
      change ??
      flawOf(capture) ??
      full ??
      triggerFor(capture) ??
      changedSetting(one, capture, facts) ??
      (one.always ? 'it is marked always' : null) ??
      one.gap ??
      (capture.head === head ? SAME_HEAD : null) ??
      (smoke ? `it is the smoke scenario${one.smoke ? '' : ', being the quickest'}` : null);
    return reason === null
      ? decided('carry', `none of its inputs changed since ${short(capture.head)}`)
      : decided('run', reason);
  });

  const carries = decisions.some(({ action, case: one, current }) => action === 'carry' && (one.run || !current));
  const trigger = judged.map(({ capture }) => capture && triggerFor(capture)).find(Boolean);
  return { fullRunReason: full ?? (carries ? null : (trigger ?? null)), decisions };
}
