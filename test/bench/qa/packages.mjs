// The third-party packages that the benchmark runs on, each made into a repository with a plan.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { createWorld } from '../../support/world.js';

export const PACKAGES = {
  jscad: {
    spec: '@jscad/modeling@2.13.0',
    install: ['ava@4.3.3'],
    // One scenario for each folder of tests, since ava takes longer to start than most of the files take to run.
    scenarios: (paths) =>
      [...new Set(paths.filter((path) => path.endsWith('.test.js')).map(dirname))].map((folder) => ({
        id: folder,
        run: `TESTS='${folder}/*.test.js' node_modules/.bin/ava --concurrency 1 --timeout 1m`,
        entries: [`${folder}/*.test.js`],
      })),
    // Given files as arguments, ava still lists every folder, and any new or deleted file then re-runs every test.
    files: { 'ava.config.cjs': 'module.exports = process.env.TESTS ? { files: [process.env.TESTS] } : {};\n' },
    isSource: (path) => /^src\/.*(?<!\.test)\.js$/.test(path),
    ownCommand: "node_modules/.bin/ava 'src/**/*.test.js' --verbose --timeout 2m",
  },
  'find-my-way': {
    spec: 'find-my-way@9.10.2',
    install: ['proxyquire@2.1.3', 'rfdc@1.4.1', 'fast-deep-equal@3.1.3', 'fast-querystring@1.1.2', 'safe-regex2@5.0.0'],
    scenarios: () => [
      { id: 'suite', each: 'test/*.test.js', run: 'node --test {file}', entries: ['{file}'], timeout: 20 },
    ],
    // It listens on a port.
    remove: ['test/server.test.js'],
    isSource: (path) => /^(?:index|lib\/.*)\.js$/.test(path),
    ownCommand: 'node --test test/*.test.js',
  },
};

function planFor({ spec, scenarios }, paths) {
  const sections = scenarios(paths).map(
    ({ id, ...keys }) => `### ${id}\n\n\`\`\`yaml\n${stringify({ covers: ['AC-1'], ...keys })}\`\`\`\n`,
  );
  return `# ${spec}\n\n- AC-1: The test suite passes.\n\n## Scenarios\n\n${sections.join('\n')}`;
}

export function fetchPackage(subject) {
  const world = createWorld({ files: { '.gitignore': 'node_modules\n' } });
  // npm runs with the user's own settings, which the world's empty HOME would hide.
  const npm = (...args) => execFileSync('npm', [...args, '--silent'], { cwd: world.top, encoding: 'utf8' }).trim();
  world.run('tar', ['-xzf', join(world.top, npm('pack', subject.spec)), '--strip-components=1']);
  npm('install', '--prefix', join(world.top, 'deps'), '--ignore-scripts', ...subject.install);
  world.run('mv', [join(world.top, 'deps/node_modules'), '.']);
  for (const path of subject.remove ?? []) rmSync(world.path(path));
  const paths = world.git('ls-files', '--others', '--exclude-standard').split('\n');
  world.write({ 'plan.md': planFor(subject, paths), ...subject.files });
  world.git('add', '-A');
  world.git('commit', '-q', '-m', `Add ${subject.spec}`);
  return world;
}
