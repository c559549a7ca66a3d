import { expect, test } from 'vitest';
import { runPrompt } from '../../lib/driver/prompt.ts';
import { formatLessons } from '../../lib/store/lessons.ts';
import { finding, folder } from '../support/loop.js';
import { play, sessionOf } from '../support/rules.js';

test("a fresh agent gets every lesson of its session, and another session's only where it bears on the work", () => {
  const rounds = ['Totals ignore tax', 'Stock goes negative', 'Coupons stack'].map((title) => ({
    findings: [finding(title)],
  }));
  const session = rounds.reduce((soFar, round) => play(soFar, round), sessionOf());
  const lesson = (id, text) => ({ session: id, round: 0, text, paths: [] });
  const world = folder();
  const lessons = [lesson(session.id, 'Start the database first.'), lesson('another', 'Never use sudo.')];
  world.write({ '.rlcr/lessons.md': formatLessons(lessons) });
  const prompt = runPrompt({ root: world.root }, session, []);
  expect(prompt).toMatch(/- Round 0.*\n.*\n {2}Lesson: Start the database first\./);
  expect(prompt).not.toContain('sudo');
});
