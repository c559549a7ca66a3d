import type { SuiteName } from '../../../schemas/scenario.ts';
import { ava } from './ava.ts';
import { jest } from './jest.ts';
import { node } from './node.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { vitest } from './vitest.ts';

export const RUNNERS: Record<SuiteName, Runner> = { node, vitest, jest, ava, pytest };
