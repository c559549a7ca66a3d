import { resolve } from 'node:path';
import type { Audit } from './audited.ts';
import { Folder, findSessions } from './folder.ts';
import { auditHumanize } from './humanize.ts';
import { auditOwn, isOurs } from './own.ts';

export function auditSession(dir: string): Audit {
  const folder = new Folder(dir);
  return isOurs(folder) ? auditOwn(folder) : auditHumanize(folder);
}

/** Audits each session at or under these paths, once. It only reads. */
export function audit(paths: string[]): Audit[] {
  const dirs = new Map(paths.flatMap(findSessions).map((dir) => [resolve(dir), dir]));
  return [...dirs.values()].map(auditSession);
}
