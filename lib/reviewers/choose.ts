import type { Plan } from '../../schemas/plan.ts';
import type { ReviewerName, ReviewerSettings } from '../../schemas/reviewer.ts';
import { uncovered } from '../loop/plan/criteria.ts';
import { Refusal } from '../loop/problem.ts';
import { listed } from '../loop/text/wording.ts';
import { findOnPath } from '../process/installation.ts';

type OneChoice = Partial<Omit<ReviewerSettings, 'fallback' | 'confirm'>>;
export type ReviewerChoice = OneChoice & { fallback?: OneChoice; confirm?: OneChoice };

export const DEFAULT_TIMEOUT_SECONDS = 1800;

/** The reviewers that are programs of the same name, in order of preference, and the package that has each. */
const PACKAGES: Partial<Record<ReviewerName, string>> = { codex: '@openai/codex', claude: '@anthropic-ai/claude-code' };

function firstInstalled(): ReviewerName {
  return (Object.keys(PACKAGES) as ReviewerName[]).find((name) => findOnPath(name)) ?? 'checks';
}

function notCoveredByChecks(plan: Plan): string[] {
  return uncovered(
    plan,
    plan.scenarios.filter(({ run }) => run),
  );
}

export function assertCallable({ name, command }: ReviewerSettings): void {
  if (name === 'command' && !command) {
    const fix = 'Give --reviewer-command <shell command>, or set reviewer.command in .rlcr/config.yaml.';
    throw new Refusal({ code: 'reviewer-command-missing', message: 'The command reviewer has no command.', fix });
  }
  if (PACKAGES[name] && !findOnPath(name)) {
    throw new Refusal({
      code: 'reviewer-not-installed',
      message: `The ${name} reviewer is not installed: there is no ${name} on PATH.`,
      fix: 'Choose another with --reviewer or --reviewer-command, or install it:',
      commands: [`npm install --global ${PACKAGES[name]}`],
    });
  }
}

function assertCovered({ name }: ReviewerSettings, plan: Plan): void {
  const missing = name === 'checks' ? notCoveredByChecks(plan) : [];
  if (missing.length > 0) {
    throw new Refusal({
      code: 'criteria-uncovered',
      file: plan.path,
      message: `The checks reviewer judges by scenarios alone, and none with a "run" command covers ${listed(missing)}.`,
      fix: 'Add scenarios under "## Scenarios", or use another reviewer: install codex or claude and name it with --reviewer, or give --reviewer-command.',
    });
  }
}

/**
 * Settles the reviewer from choices in falling order of authority.
 * A model or a command belongs to the reviewer that it was given for, and does not pass to another.
 */
export function settleReviewer(choices: ReviewerChoice[]): ReviewerSettings {
  const nameOf = (choice: ReviewerChoice): ReviewerChoice['name'] =>
    choice.name ?? (choice.command ? 'command' : undefined);
  const name = choices.map(nameOf).find(Boolean) ?? firstInstalled();
  const own = choices.filter((choice) => (nameOf(choice) ?? name) === name);
  return {
    name,
    command: own.find(({ command }) => command)?.command,
    model: own.find(({ model }) => model)?.model,
    effort: own.find(({ effort }) => effort)?.effort,
    timeout: choices.find(({ timeout }) => timeout)?.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

/** Settles the reviewer, and refuses one that could not review this plan. */
export function chooseReviewer(choices: ReviewerChoice[], plan: Plan): ReviewerSettings {
  const settings = settleReviewer(choices);
  assertCallable(settings);
  assertCovered(settings, plan);
  return settings;
}
