// Most tests begin in one of a few worlds. Each is built once in a run, and copied from then on.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Stands for the world's folder in a stored copy, since git's config and the hooks hold absolute paths. */
const TOP = '/<top of the world>';

/** Vitest's global set-up: makes the folder of copies, and gives the function that removes it. */
export function setup() {
  const store = fs.mkdtempSync(join(tmpdir(), 'rlcr-prepared-'));
  process.env.PREPARED_WORLDS = store;
  return () => fs.rmSync(store, { recursive: true, force: true });
}

function copy(from, to, rewrite) {
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) {
      fs.symlinkSync(rewrite(fs.readlinkSync(source)), target);
    } else if (entry.isDirectory()) {
      fs.mkdirSync(target);
      copy(source, target, rewrite);
    } else if (!entry.name.endsWith('.sample')) {
      const { mode } = fs.statSync(source);
      fs.writeFileSync(target, rewrite(fs.readFileSync(source, 'latin1')), { encoding: 'latin1', mode });
    }
  }
}

/** Fills an empty world: by `build` the first time that a run sees this recipe, and after that from a copy. */
export function prepare(world, recipe, build) {
  const store = process.env.PREPARED_WORLDS;
  if (!store) return build();
  const stored = join(store, createHash('sha256').update(JSON.stringify(recipe)).digest('hex'));
  if (fs.existsSync(stored)) {
    copy(stored, world.top, (text) => text.replaceAll(TOP, world.top));
    return world.git('update-index', '-q', '--refresh');
  }
  build();
  const draft = fs.mkdtempSync(join(store, 'draft-'));
  copy(world.top, draft, (text) => text.replaceAll(world.top, TOP));
  try {
    fs.symlinkSync(draft, stored);
  } catch (error) {
    // Another worker stored the same world first.
    if (error.code !== 'EEXIST') throw error;
  }
}
