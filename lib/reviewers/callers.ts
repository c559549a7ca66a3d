import type { ReviewerName } from '../../schemas/reviewer.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { command } from './command.ts';
import type { Reviewer } from './reviewer.ts';

export const REVIEWERS: Record<Exclude<ReviewerName, 'checks'>, Reviewer> = { codex, claude, command };
