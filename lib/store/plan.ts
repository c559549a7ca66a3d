import type { Plan } from '../../schemas/plan.ts';
import { sidecarOf } from '../authored/locations.ts';
import { parsePlan } from '../authored/plan/parse.ts';
import { sha256 } from '../git/content.ts';
import { Refusal } from '../loop/problem.ts';
import { readAuthored, readBytes } from './files.ts';

/** Reads a plan, and its sidecar of scenarios if it has one. */
export function readPlan(root: string, path: string): Plan {
  const text = readAuthored(root, path);
  if (text === null) {
    const fix = 'Give the path of a markdown plan, from the current folder.';
    throw new Refusal({ code: 'plan-missing', file: path, message: 'There is no such plan file.', fix });
  }
  return { ...parsePlan(text, path, readAuthored(root, sidecarOf(path))), sha256: sha256(readBytes(root, path) ?? '') };
}
