// Most tests begin in one of a few worlds, and take the same first steps. A run takes each such step once,
// and copies the world that it left from then on.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeFileSync as writeAtomically } from 'atomically';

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

/** A folder's content as one value, by name. Times are kept, since the commit gate goes by which file is newer. */
function pack(folder) {
  const names = fs.readdirSync(folder).filter((name) => !name.endsWith('.sample'));
  return names.map((name) => {
    const path = join(folder, name);
    const stats = fs.lstatSync(path);
    const entry = { name, mode: stats.mode, time: stats.mtimeMs / 1000 };
    if (stats.isSymbolicLink()) return { ...entry, link: fs.readlinkSync(path) };
    return stats.isDirectory() ? { ...entry, inside: pack(path) } : { ...entry, text: fs.readFileSync(path, 'latin1') };
  });
}

function unpack(entries, folder) {
  for (const { name, mode, time, link, inside, text } of entries) {
    const path = join(folder, name);
    if (link) {
      fs.symlinkSync(link, path);
    } else if (inside) {
      fs.mkdirSync(path);
      unpack(inside, path);
    } else {
      fs.writeFileSync(path, text, { encoding: 'latin1', mode });
    }
    fs.lutimesSync(path, time, time);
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
  const { entries, result } = JSON.parse(fs.readFileSync(stored, 'utf8').replaceAll(TOP, world.top));
  for (const name of fs.readdirSync(world.top)) fs.rmSync(join(world.top, name), { recursive: true });
  unpack(entries, world.top);
  world.git('update-index', '-q', '--refresh');
  return result;
}

function keep(stored, world, result) {
  const text = JSON.stringify({ entries: pack(world.top), result }).replaceAll(world.top, TOP);
  writeAtomically(stored, text, { fsync: false });
  return result;
}

function arriveAt(world, steps, takeLastStep) {
  const store = process.env.PREPARED_WORLDS;
  if (!store) return takeLastStep();
  const stored = join(store, createHash('sha256').update(JSON.stringify(steps)).digest('hex'));
  const result = fs.existsSync(stored) ? restore(stored, world) : keep(stored, world, takeLastStep());
  trails.set(world.top, { steps, stamp: stampOf(world) });
  return result;
}

/** Fills an empty world. `recipe` is all that decides what `build` does. */
export function prepare(world, recipe, build) {
  arriveAt(world, [recipe], build);
}

/**
 * Takes a step, which may be made of others, and gives its result. `recipe` is all that decides what `take` does.
 * Once a test has done anything else to its world, no step is shared.
 */
export function sharedStep(world, recipe, take) {
  const trail = trails.get(world.top);
  if (trail && trail.stamp === stampOf(world)) return arriveAt(world, [...trail.steps, recipe], take);
  trails.delete(world.top);
  return take();
}
