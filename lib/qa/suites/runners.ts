import type { SuiteName } from '../../../schemas/scenario.ts';
import type { Runner } from './runner.ts';

export const RUNNERS: Partial<Record<SuiteName, Runner>> = {};
