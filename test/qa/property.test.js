// Random import graphs and edits in a real repository, held against a model that knows each scenario's true inputs.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runQa } from '../../lib/qa/run.ts';
import { rowsOf } from '../../lib/qa/scenarios/summary.ts';
import { requestFor } from '../../lib/qa/subject.ts';
import { qaProject } from './support.js';

const RUNS = Number(process.env.RUNS ?? 6);
const MODULES = 9;
const ENTRIES = [0, 1, 2, 3];
const FORMS = [
  (path) => `import '${path}';`,
  (path) => `export * from '${path}';`,
  (path) => `export {} from '${path}';`,
  (path) => `import('${path}');`,
  (path) => `require('${path}');`,
];

const anyModule = fc.nat(MODULES - 1);
const imports = fc.array(fc.record({ target: anyModule, form: fc.nat(FORMS.length - 1) }), { maxLength: 2 });
const graph = fc.array(imports, { minLength: MODULES, maxLength: MODULES });
const edit = fc.record({
  kind: fc.constantFrom('touch', 'touch', 'rewire', 'delete', 'shadow', 'docs'),
  at: anyModule,
  imports,
});
const history = fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 2, maxLength: 4 });

/** A module lives in `mN/index.js` until `mN.js` shadows it. */
const fileOf = (modules, at) => (modules[at].shadowed ? `src/m${at}.js` : `src/m${at}/index.js`);

function sourceOf({ imports, shadowed, version }) {
  const lines = imports.map(({ target, form }) => FORMS[form](`${shadowed ? '.' : '..'}/m${target}`));
  return `${lines.join('\n')}\n// version ${version}\n`;
}

/** The model's view of all that an entry loads, which changes if and only if one of its inputs does. */
function reachedFrom(modules, entry) {
  const reached = new Set([entry]);
  for (const at of reached) if (!modules[at].deleted) for (const { target } of modules[at].imports) reached.add(target);
  return {
    state: JSON.stringify([...reached].map((at) => modules[at])),
    broken: [...reached].some((at) => modules[at].deleted),
  };
}

function apply(world, modules, { kind, at, imports }) {
  if (kind === 'docs') return;
  const module = modules[at];
  module.version += 1;
  module.deleted = kind === 'delete';
  module.shadowed ||= kind === 'shadow';
  if (kind === 'rewire') module.imports = imports;
  if (module.deleted) world.run('rm', ['-rf', `src/m${at}`, `src/m${at}.js`]);
  else world.write({ [fileOf(modules, at)]: sourceOf(module) });
}

test('no scenario with a changed input is carried, and a carried row keeps its first head', async () => {
  // The smoke claims every file, so that nothing is saved by the full run that an unclaimed change would force.
  const world = qaProject(
    {
      smoke: { run: 'true', smoke: true, surfaces: ['**'] },
      ...Object.fromEntries(ENTRIES.map((at) => [`s${at}`, { run: 'true', entries: [`test/s${at}.js`] }])),
    },
    Object.fromEntries(ENTRIES.map((at) => [`test/s${at}.js`, `import '../src/m${at}';`])),
  );
  const [start, repo] = [world.head(), { root: world.root, commonDir: world.path('.git') }];
  const seen = { carried: 0, carriedTwice: 0, rerun: 0 };

  async function commitAndRun(step) {
    world.write({ 'README.md': `Step ${step}\n` });
    world.sh('git add -A; git commit -q -m Step');
    const receipt = await runQa(await requestFor(repo, world.plan), { full: false });
    return { head: receipt.head, rows: rowsOf(receipt).slice(1) };
  }

  const property = fc.asyncProperty(graph, history, async (edges, commits) => {
    world.sh(`git reset -q --hard ${start}; git clean -qfdx`);
    const modules = edges.map((imports) => ({ imports, version: 0, shadowed: false, deleted: false }));
    world.write(Object.fromEntries(modules.map((module, at) => [fileOf(modules, at), sourceOf(module)])));
    const lastLive = [];
    for (const [step, edits] of [[], ...commits].entries()) {
      for (const one of edits) apply(world, modules, one);
      const { head, rows } = await commitAndRun(step);
      for (const at of ENTRIES) {
        const { state, broken } = reachedFrom(modules, at);
        const mayCarry = lastLive[at]?.state === state && !broken;
        if (rows[at].carried) {
          expect(mayCarry).toBe(true);
          expect(rows[at].head).toBe(lastLive[at].head);
          seen[step - lastLive[at].step > 1 ? 'carriedTwice' : 'carried'] += 1;
        } else {
          expect(rows[at].head).toBe(head);
          if (step > 0) seen.rerun += 1;
          lastLive[at] = { state, head, step };
        }
      }
    }
  });
  await fc.assert(property, { seed: 6, numRuns: RUNS });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(RUNS);
}, 600_000);
