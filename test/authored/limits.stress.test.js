import { expect, test } from 'vitest';
import { parsePlan } from '../../lib/authored/plan/parse.ts';
import { refusal } from './support.js';

const ids = (text) => parsePlan(text, 'plan.md').criteria.map(({ id }) => id);

test.each([
  ['- '.repeat(3000), 'too-deep'],
  ['> '.repeat(200), 'too-deep'],
  [Array.from({ length: 150 }, (_, at) => `${'  '.repeat(at)}- a`).join('\n'), 'too-deep'],
  ['*a _b '.repeat(5000), 'too-intricate'],
  ['[a\n'.repeat(20_000), 'too-intricate'],
  ['- a\n'.repeat(20_000), 'too-intricate'],
  ['a\n\n'.repeat(20_000), 'too-intricate'],
  ['|a'.repeat(20_000), 'too-intricate'],
  ['\\!'.repeat(70_000), 'too-intricate'],
  ['> a\n\n'.repeat(10_000), 'too-intricate'],
  ['a\n===\n'.repeat(10_000), 'too-intricate'],
  [`> a\n${'a\n'.repeat(20_000)}`, 'too-intricate'],
])('text that would take too long or too much memory is refused (%#)', (text, code) => {
  expect(refusal(() => parsePlan(text, 'plan.md'))[0]).toMatch(new RegExp(`^${code} plan.md:\\d+`));
  expect(ids(`# Plan\n\`\`\`\n${text}\n\`\`\``)).toEqual(['PLAN']);
});
