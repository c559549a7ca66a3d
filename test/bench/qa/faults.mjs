// Draws faults from a seed: a throw at the top of a function, any of those that the project's own run executes.
import { join } from 'node:path';
import { parseSync, Visitor } from 'oxc-parser';
import { randomFrom } from '../../support/random.js';

/** A body is a `path`, an `offset` in it, and the text that goes `before` and `after` a statement there. */
const JAVASCRIPT = {
  bodiesIn: (world, paths) =>
    paths.flatMap((path) => {
      const bodies = [];
      const note = ({ body }) =>
        body?.type === 'BlockStatement' && bodies.push({ path, offset: body.start + 1, before: ' ', after: ';' });
      const visitor = new Visitor({
        FunctionDeclaration: note,
        FunctionExpression: note,
        ArrowFunctionExpression: note,
      });
      visitor.visit(parseSync(path, world.read(path)).program);
      return bodies;
    }),
  fault: "throw new Error('seeded')",
  probe: (log, id) =>
    `(globalThis.probed ??= [])[${id}] ??= [globalThis.process.getBuiltinModule('fs').appendFileSync('${log}', '${id} ')]`,
};

const PYTHON = {
  bodiesIn: (world, paths) =>
    JSON.parse(world.run('python3', [join(import.meta.dirname, 'bodies.py'), ...paths]).stdout).flatMap(
      (bodies, at) => {
        const lines = world.read(paths[at]).split(/(?<=\n)/);
        return bodies.map(([line, indent]) => {
          const offset = lines.slice(0, line - 1).join('').length;
          return { path: paths[at], offset, before: ' '.repeat(indent), after: '\n' };
        });
      },
    ),
  fault: "raise RuntimeError('seeded')",
  probe: (log, id) =>
    `'probed${id}' in globals() or globals().update(probed${id}=__import__('os').system('echo ${id} >> ${log}'))`,
};

/** The files, with a statement put into each of these bodies. */
function withStatements(world, bodies, statementFor) {
  const files = {};
  for (const body of bodies.toSorted((one, other) => other.offset - one.offset)) {
    const { path, offset, before, after } = body;
    const text = files[path] ?? world.read(path);
    files[path] = text.slice(0, offset) + before + statementFor(body) + after + text.slice(offset);
  }
  return files;
}

/** Found by probes in the source, which owe nothing to the recording that is being measured. */
function executed(world, own, language, bodies) {
  const log = join(world.top, 'probes');
  const ids = new Map(bodies.map((body, id) => [body, id]));
  world.write({ [log]: '', ...withStatements(world, bodies, (body) => language.probe(log, ids.get(body))) });
  world.sh(own);
  world.git('reset', '-q', '--hard');
  const hit = new Set(world.read(log).match(/\d+/g));
  return bodies.filter((_, id) => hit.has(String(id)));
}

/** Each fault is a label and the files to commit. `among` is how many functions they were drawn from. */
export function drawFaults(world, { suite, own, sources }, { seed, count }) {
  const language = suite === 'pytest' ? PYTHON : JAVASCRIPT;
  const paths = world
    .git('ls-files')
    .split('\n')
    .filter((path) => sources.test(path));
  const pool = executed(world, own, language, language.bodiesIn(world, paths));
  const [among, random] = [pool.length, randomFrom(seed)];
  const faults = Array.from({ length: Math.min(count, among) }, () => {
    const [body] = pool.splice(Math.floor(random() * pool.length), 1);
    const line = world.read(body.path).slice(0, body.offset).split('\n').length;
    return { label: `${body.path}:${line}`, files: withStatements(world, [body], () => language.fault) };
  });
  return { faults, among };
}
