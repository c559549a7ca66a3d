// Sessions for the views to show, played through the built CLI.
import { answer, finding, project } from '../support/loop.js';

export const HOSTILE = [
  '<script>document.title="owned"</script><img src=x onerror="document.title=\'owned\'">',
  '</pre></details></style>"\'><a href="https://example.invalid/">link</a> <!--',
  '\u001b[2J\u001b]0;owned\u0007\u202e @octocat #12 a|b ![i](x.png) [l](y) {{ 7 | times: 7 }}',
  '```\n# heading\nwww.example.invalid me@example.invalid :tada:',
].join('\n');

/** Three rounds: F-1 is partly fixed and then fixed, F-2 is minor, and F-3 needs the plan amended. */
export function impasse(options) {
  const repo = project(options);
  repo.start();
  const findings = [
    finding('Totals drop the last line', { criterion: 'AC-1' }),
    finding('A typo', { severity: 'minor' }),
  ];
  repo.round(answer({ criteria: { 'AC-1': 'unmet', 'AC-2': 'unmet' }, findings }));
  repo.round(answer({ criteria: { 'AC-1': 'partial', 'AC-2': 'unmet' }, prior: { 'F-1': 'partly-fixed' } }));
  const amend = finding('The discount example contradicts itself', { criterion: 'AC-2', fix_paths: [repo.plan] });
  repo.round(answer({ criteria: { 'AC-2': 'unmet' }, prior: { 'F-1': 'fixed' }, findings: [amend] }));
  return repo;
}

/** A halted session with hostile text in every place that a reviewer, a plan or an operator can put it. */
export function hostile() {
  const line = HOSTILE.replace(/\s+/g, ' ');
  const repo = project({
    text: `# \\<b>Cart\\</b> @team\n\n- AC-1: \\<i>Totals\\</i> | add up.\n- AC-2: Discounts.\n`,
  });
  repo.start();
  const raise = (title, more) => finding(`${title} ${HOSTILE}`, { detail: HOSTILE, ...more });
  const criteria = ['AC-1', 'AC-2'].map((id) => ({ id, status: 'met', evidence: HOSTILE }));
  const findings = [raise('Waived', { fix_paths: [line] }), raise('Parked', { locus: 'requires-external-decision' })];
  repo.round({ ...answer({ findings }), criteria });
  repo.cli('waive', 'F-1', '--reason', HOSTILE);
  repo.round({ ...answer(), criteria, prior: [{ id: 'F-2', status: 'not-fixed', note: HOSTILE }] });
  return repo;
}

/** Rewrites the ledger and header of a real session, for sizes and ages that would take too long to play. */
export function editState(repo, edit) {
  const file = repo.file('state.md');
  const [header, ledger] = repo.read(file).split('\n```json\n');
  const state = { header, ledger: JSON.parse(ledger.slice(0, ledger.lastIndexOf('\n```'))) };
  edit(state);
  repo.write({ [file]: `${state.header}\n\`\`\`json\n${JSON.stringify(state.ledger)}\n\`\`\`\n` });
}

/** The impasse, grown to 200 priced rounds and 1,000 long findings, of which half are fixed. */
export function grown() {
  const repo = impasse();
  editState(repo, ({ ledger }) => {
    const [fixed, , parked] = ledger.findings;
    const usage = { input_tokens: 10_000, output_tokens: 500, cost_usd: 0.25 };
    ledger.rounds = Array.from({ length: 200 }, (_, round) => ({
      ...ledger.rounds[round < 199 ? 1 : 2],
      round,
      usage,
    }));
    ledger.findings = Array.from({ length: 1000 }, (_, at) => {
      if (at === 2) return { ...parked, opened: 199 };
      const opened = Math.floor(at / 5);
      const wording = { title: `总额 ${at} is wrong `.repeat(30), detail: 'A long account. '.repeat(200) };
      const standing = at % 2 ? { status: 'fixed', closed: opened } : { status: 'open', closed: null };
      return { ...fixed, id: `F-${at + 1}`, opened, ...wording, ...standing };
    });
  });
  return repo;
}

/** Scenario rows as a later round leaves them: one live, one carried and one that nobody drove. */
export function withScenarios(repo) {
  const row = (id, more) => ({
    id,
    scenario: id,
    covers: ['AC-1'],
    result: 'pass',
    carried: false,
    evidence: 'ok',
    ...more,
  });
  editState(repo, ({ ledger }) => {
    ledger.scenarios = [
      row('totals', { head: 'a'.repeat(40) }),
      row('tax', { head: 'b'.repeat(40), carried: true }),
      row('by-hand', { head: null, result: 'missing' }),
    ];
  });
  return repo;
}
