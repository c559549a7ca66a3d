import { describe, test } from 'vitest';
import { expectLabels, LABELLED } from '../audit/cases.js';

describe('every label of an invented session is met', () => {
  test.each(LABELLED)('%s', (_, dir) => expectLabels(dir, dir));
});
