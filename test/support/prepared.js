// Most tests begin in one of a few worlds, and take the same first steps. A run takes each such step once,
// and copies the world that it left from then on.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Stands for the world's folder in a stored copy, since git's config and the hooks hold absolute paths. */
const TOP = '/<top of the world>';

/** By world, the steps that it has taken, and its stamp after the last of them. */
const trails = new Map();

/** Vitest's global set-up: makes the folder of copies, and gives the function that removes it. */
export function setup() {
  const store = fs.mkdtempSync(join(tmpdir(), 'rlcr-prepared-'));
  process.env.PREPARED_WORLDS = store;
  return () => fs.rmSync(store, { recursive: true, force: true });
}

/** Times are kept, since the commit gate goes by which file is newer. */
function copy(from, to, rewrite) {
  for (const name of fs.readdirSync(from).filter((name) => !name.endsWith('.sample'))) {
    const [source, target] = [join(from, name), join(to, name)];
    const stats = fs.lstatSync(source);
    if (stats.isSymbolicLink()) {
      fs.symlinkSync(rewrite(fs.readlinkSync(source)), target);
    } else if (stats.isDirectory()) {
      fs.mkdirSync(target);
      copy(source, target, rewrite);
    } else {
      fs.writeFileSync(target, rewrite(fs.readFileSync(source, 'latin1')), { encoding: 'latin1', mode: stats.mode });
    }
    fs.lutimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  }
}

function stampOfFile(path) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? fs.readdirSync(path).map((name) => stampOfFile(join(path, name))) : [];
  return [path, stats?.ctimeMs, stats?.size, ...inside].join();
}

/** Changes with anything that a test does to its world. */
function stampOf({ top, root, env }) {
  return JSON.stringify([root, env, stampOfFile(top)]);
}

function restore(stored, world) {
  const located = (text) => text.replaceAll(TOP, world.top);
  for (const name of fs.readdirSync(world.top)) fs.rmSync(join(world.top, name), { recursive: true });
  copy(join(stored, 'world'), world.top, located);
  world.git('update-index', '-q', '--refresh');
  return JSON.parse(located(fs.readFileSync(join(stored, 'result'), 'utf8')));
}

function keep(stored, world, result) {
  const placeless = (text) => text.replaceAll(world.top, TOP);
  const draft = fs.mkdtempSync(`${stored}-`);
  fs.mkdirSync(join(draft, 'world'));
  copy(world.top, join(draft, 'world'), placeless);
  fs.writeFileSync(join(draft, 'result'), placeless(JSON.stringify(result ?? null)));
  try {
    fs.symlinkSync(draft, stored);
  } catch (error) {
    // Another worker stored the same world first.
    if (error.code !== 'EEXIST') throw error;
  }
  return result;
}

function arriveAt(world, steps, takeLastStep) {
  const store = process.env.PREPARED_WORLDS;
  if (!store) return takeLastStep();
  const stored = join(store, createHash('sha256').update(JSON.stringify(steps)).digest('hex'));
  trails.delete(world.top);
  const result = fs.existsSync(stored) ? restore(stored, world) : keep(stored, world, takeLastStep());
  trails.set(world.top, { steps, stamp: stampOf(world) });
  return result;
}

/** Fills an empty world. `recipe` is all that decides what `build` does. */
export function prepare(world, recipe, build) {
  arriveAt(world, [recipe], build);
}

/** Takes a step, and gives its result. Once a test has done anything else to its world, no step is shared. */
export function sharedStep(world, recipe, take) {
  const trail = trails.get(world.top);
  if (trail && trail.stamp === stampOf(world)) return arriveAt(world, [...trail.steps, recipe], take);
  trails.delete(world.top);
  return take();
}
