// Plays eight rounds of 60 new lines, one with a lockfile change, and adds up the bytes that the reviewer is sent.
// Usage: node test/bench/prompts.mjs [a built checkout of another version, to compare with]
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { CLI, createWorld } from '../support/world.js';

const ROUNDS = 8;
const LINES = 60;
const LOCKED_PACKAGES = Number(process.env.LOCKED_PACKAGES ?? 50);

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at + 1));
const PLAN = `# Rates\n\n## Acceptance Criteria\n\n${times(ROUNDS, (n) => `- AC-${n}: Parcels to zone ${n} are priced by weight.\n`).join('')}`;
const source = (zone) =>
  times(LINES, (kg) => `export const zone${zone}Kg${kg} = rateFor(${zone}, ${kg}) + surcharge;\n`).join('');
const integrity = (n) => `sha512-${createHash('sha512').update(String(n)).digest('base64')}`;
const lockfile = (count) =>
  JSON.stringify(
    Object.fromEntries(times(count, (n) => [`package-${n}`, { version: '1.0.0', integrity: integrity(n) }])),
    null,
    2,
  );

function answerAfter(round) {
  const criteria = times(ROUNDS, (n) =>
    n <= round
      ? { id: `AC-${n}`, status: 'met', evidence: `src/zone-${n}.js prices each weight, and the tests cover it.` }
      : { id: `AC-${n}`, status: 'unmet', evidence: 'Not begun.' },
  );
  return JSON.stringify({ summary: 'One more zone is done.', criteria, findings: [] });
}

/** The size of each round's prompt. */
function promptBytes(cli, config = '') {
  const world = createWorld({
    files: { 'plan.md': PLAN, 'package-lock.json': lockfile(0), '.rlcr/config.yaml': config },
  });
  const call = (...args) => world.run('node', [cli, ...args]);
  try {
    world.git('switch', '-q', '-c', 'feature');
    call('start', 'plan.md', '--no-finalize', '--reviewer-command', 'cat > ../prompt; cat ../answer');
    const { dir } = JSON.parse(call('status', '--json').stdout);
    return times(ROUNDS, (n) => {
      world.commit({
        [`src/zone-${n}.js`]: source(n),
        ...(n === 2 && { 'package-lock.json': lockfile(LOCKED_PACKAGES) }),
      });
      for (const file of ['contract', 'summary'].map((kind) => `${dir}/round-${n - 1}-${kind}.md`)) {
        world.write({ [file]: world.read(file).replace(/<!-- fill.*?-->/g, `Price zone ${n}, and run the tests.`) });
      }
      world.write({ '../answer': answerAfter(n) });
      const { code, out } = call('next');
      assert.equal(code, n === ROUNDS ? 0 : 1, out);
      return Buffer.byteLength(world.read('../prompt'));
    });
  } finally {
    world.remove();
  }
}

const [other] = process.argv.slice(2);
const runs = {
  ...(other && { 'the other version': promptBytes(join(resolve(other), 'dist/cli.js')) }),
  'review.diff: whole': promptBytes(CLI),
  'review.diff: round': promptBytes(CLI, 'review:\n  diff: round\n'),
};
const total = (sizes) => sizes.reduce((sum, size) => sum + size);
const [baseline] = Object.values(runs).map(total);
for (const [name, sizes] of Object.entries(runs)) {
  const share = Math.round((100 * total(sizes)) / baseline);
  console.log(
    `${name.padEnd(20)} ${String(total(sizes)).padStart(7)} bytes ${String(share).padStart(4)}%   ${sizes.join(' ')}`,
  );
}
