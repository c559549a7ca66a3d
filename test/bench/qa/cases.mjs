// The third-party suites that the benchmark runs on, each pinned, and made into a repository with a one-line suite.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Installers run with the user's own settings, which the world's empty HOME would hide. */
function install(world, program, ...args) {
  return execFileSync(program, args, { cwd: world.top, encoding: 'utf8' }).trim();
}

function fromNpm(spec, dependencies, { remove = [], files = {} } = {}) {
  return (world) => {
    const tarball = install(world, 'npm', 'pack', '--silent', spec);
    world.run('tar', ['-xzf', join(world.top, tarball), '--strip-components=1']);
    install(world, 'npm', 'install', '--silent', '--prefix', 'deps', '--ignore-scripts', ...dependencies);
    world.run('mv', [join(world.top, 'deps/node_modules'), '.']);
    world.sh(`rm -rf ${remove.join(' ')}`);
    world.write(files);
  };
}

const findMyWay = fromNpm(
  'find-my-way@9.10.2',
  ['proxyquire@2.1.3', 'rfdc@1.4.1', 'fast-deep-equal@3.1.3', 'fast-querystring@1.1.2', 'safe-regex2@5.0.0'],
  // They listen on a port, and a fault then leaves them waiting for ever.
  { remove: ['test/server.test.js', 'test/full-url.test.js'] },
);

const ZOD_CONFIG = `export default {
  resolve: { alias: [{ find: /^zod(\\/.*)?$/, replacement: \`\${import.meta.dirname}/src$1\` }] },
  test: { include: ['src/**/*.test.ts'], testTimeout: 60000 },
};
`;

function zod(world) {
  fromNpm('zod@4.6.7', ['vitest@4.1.12'], { files: { 'vitest.config.mjs': ZOD_CONFIG } })(world);
  const kept = new Set(['.git', '.gitignore', 'node_modules', 'package.json', 'src', 'vitest.config.mjs']);
  for (const name of readdirSync(world.root)) if (!kept.has(name)) rmSync(world.path(name), { recursive: true });
  // These need packages, or a build, that only zod's own repository has.
  world.sh(
    `grep -rlE '"(@seriousme/|@web-std/|@standard-schema/|recheck"|ts-morph"|esbuild")' src --include=*.test.ts | xargs rm`,
  );
}

function networkx(testpaths) {
  return (world) => {
    const packages = ['python=3.12', 'pytest=9.1.1', 'networkx=3.7', 'pip'];
    install(world, 'micromamba', 'create', '-q', '-y', '-p', './env', '-c', 'conda-forge', ...packages);
    const installed = join(world.top, 'env/lib/python3.12/site-packages/networkx');
    cpSync(installed, world.path('networkx'), { recursive: true, filter: (path) => !path.endsWith('__pycache__') });
    rmSync(installed, { recursive: true });
    world.write({ 'pytest.ini': `[pytest]\naddopts = -q\ntestpaths = ${testpaths}\n` });
    world.env.PATH += delimiter + join(world.top, 'env/bin');
    // The package's entry points lead to its modules, as after `pip install -e`.
    world.write({ [`${installed}.pth`]: world.root });
  };
}

/** Into a folder of its own, so that no other run loads it. Gives its command, or null if it cannot be had. */
function testmon(world) {
  const target = join(world.top, 'testmon');
  const pip = ['-m', 'pip', 'install', '--quiet', '--retries', '0', '--target', target, 'pytest-testmon==2.2.0'];
  if (spawnSync(join(world.top, 'env/bin/python'), pip).status !== 0) return null;
  return `PYTHONPATH=${target} pytest --testmon`;
}

const FIND_MY_WAY = { suite: 'node', fetch: findMyWay, sources: /^(?:index|lib\/.*)\.js$/ };
const NETWORKX = { suite: 'pytest', own: 'pytest', sources: /^networkx\/(?!.*\/tests\/|conftest).*\.py$/ };

/**
 * `own` is the project's command, and `each` the suite's key of that name.
 * The targets are `full` and `recheck`, as shares of the own command's CPU time, or `extra`, in seconds on top of it.
 */
export const CASES = {
  jscad: {
    title: '@jscad/modeling 2.13.0, ava 4.3.3',
    suite: 'ava',
    fetch: fromNpm('@jscad/modeling@2.13.0', ['ava@4.3.3'], {
      files: { 'ava.config.cjs': "module.exports = { files: ['src/**/*.test.js'], timeout: '5m' };\n" },
    }),
    own: 'node_modules/.bin/ava',
    sources: /^src\/.*(?<!\.test)\.js$/,
    targets: { full: 1.4, recheck: 0.05 },
  },
  'find-my-way': {
    ...FIND_MY_WAY,
    title: 'find-my-way 9.10.2, node --test',
    own: 'node --test test/*.test.js',
    each: 'test/*.test.js',
    targets: { full: 1.25, recheck: 0.2 },
  },
  zod: {
    title: 'zod 4.6.7, vitest 4.1.12',
    suite: 'vitest',
    fetch: zod,
    own: 'node_modules/.bin/vitest run',
    sources: /^src\/(?!.*\/(?:tests|benchmarks)\/).*\.ts$/,
    targets: { full: 1.25, recheck: 0.15 },
  },
  networkx: {
    ...NETWORKX,
    title: 'networkx 3.7 (classes, shortest paths, traversal), pytest 9.1.1',
    fetch: networkx('networkx/classes networkx/algorithms/shortest_paths networkx/algorithms/traversal'),
    rival: { title: 'pytest-testmon 2.2.0', state: '.testmondata', install: testmon },
    targets: { full: 1.25, recheck: 0.15 },
  },
  'small-node': {
    ...FIND_MY_WAY,
    title: "find-my-way's test/p*.test.js, node --test",
    own: 'node --test test/p*.test.js',
    each: 'test/p*.test.js',
    targets: { extra: 0.5 },
  },
  'small-pytest': {
    ...NETWORKX,
    title: "networkx's traversal tests, pytest",
    fetch: networkx('networkx/algorithms/traversal'),
    targets: { extra: 0.5 },
  },
};
