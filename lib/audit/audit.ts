import { resolve } from 'node:path';
import { SessionFolder } from '../store/session-folder.ts';
import type { Audit } from './audited.ts';
import { findSessions, otherToolOf } from './find.ts';
import type { ModelReader } from './model-reader.ts';
import { auditOther } from './other.ts';
import { auditOwn } from './own.ts';

export async function auditSession(dir: string, reader?: ModelReader): Promise<Audit> {
  const folder = new SessionFolder(dir);
  const tool = otherToolOf(folder);
  return tool ? auditOther(folder, tool, await tool.read(folder), reader) : auditOwn(folder);
}

/** Audits each session at or under these paths, once. With no `reader`, patterns read the reviews that are prose. */
export async function audit(paths: string[], reader?: ModelReader): Promise<Audit[]> {
  const dirs = new Map(paths.flatMap(findSessions).map((dir) => [resolve(dir), dir]));
  const audits: Audit[] = [];
  for (const dir of dirs.values()) audits.push(await auditSession(dir, reader));
  return audits;
}
