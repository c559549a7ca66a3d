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
  const [head, ledger] = repo.read(file).split('\n```json\n');
  const state = { head, ledger: JSON.parse(ledger.slice(0, ledger.lastIndexOf('\n```'))) };
  edit(state);
  repo.write({ [file]: `${state.head}\n\`\`\`json\n${JSON.stringify(state.ledger)}\n\`\`\`\n` });
}
