/** An input's name is a path from the root, marked where something other than the file's bytes is meant. */

const LESS_VERSION = '/(less its version)';
const PRESENCE = '/(whether it is there)';

/** The fingerprint of a path at which there is nothing. */
export const ABSENT = 'absent';

export type Input = { kind: 'file' | 'listing' | 'manifest' | 'presence'; path: string };

/** The names in a folder. */
export function listingOf(folder: string): string {
  return `${folder || '.'}/`;
}

/** A package.json as the module loader sees it, to which the version means nothing. */
export function manifestOf(path: string): string {
  return path + LESS_VERSION;
}

/** What is at a path, whatever it holds. */
export function presenceOf(path: string): string {
  return path + PRESENCE;
}

export function inputNamed(name: string): Input {
  if (name.endsWith(PRESENCE)) return { kind: 'presence', path: name.slice(0, -PRESENCE.length) };
  if (name.endsWith(LESS_VERSION)) return { kind: 'manifest', path: name.slice(0, -LESS_VERSION.length) };
  return { kind: name.endsWith('/') ? 'listing' : 'file', path: name };
}

export function describeChange(name: string, before: string | undefined, now: string): string {
  const { kind, path } = inputNamed(name);
  if (kind === 'listing') return `a file was added to or removed from ${path}`;
  if (now === ABSENT) return `${path} was deleted or renamed`;
  if (before === undefined) return `${path} is a new input`;
  return before === ABSENT ? `${path} was added` : `${path} changed`;
}
