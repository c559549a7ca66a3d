import type { ReviewerSettings } from '../../schemas/config.ts';
import type { Plan } from '../../schemas/plan.ts';
import { uncovered } from '../loop/criteria.ts';
import { Refusal } from '../loop/problem.ts';
import { listed } from '../loop/text.ts';

export type ReviewerChoice = Partial<ReviewerSettings>;

const DEFAULT_TIMEOUT_SECONDS = 1800;

function notCoveredByChecks(plan: Plan): string[] {
  return uncovered(
    plan,
    plan.scenarios.filter(({ run }) => run),
  );
}

function assertUsable({ name, command }: ReviewerSettings, plan: Plan): void {
  if (name === 'command' && !command) {
    const fix = 'Give --reviewer-command <shell command>, or set reviewer.command in .rlcr/config.yaml.';
    throw new Refusal({ code: 'reviewer-command-missing', message: 'The command reviewer has no command.', fix });
  }
  const missing = name === 'checks' ? notCoveredByChecks(plan) : [];
  if (missing.length > 0) {
    throw new Refusal({
      code: 'criteria-uncovered',
      file: plan.path,
      message: `The checks reviewer judges by scenarios alone, and none with a "run" command covers ${listed(missing)}.`,
      fix: 'Add scenarios under "## Scenarios", or choose --reviewer codex, --reviewer claude or --reviewer-command.',
    });
  }
}

/**
 * Settles the reviewer from choices in falling order of authority.
 * A model or a command belongs to the reviewer that it was given for, and does not pass to another.
 */
export function chooseReviewer(choices: ReviewerChoice[], plan: Plan): ReviewerSettings {
  const nameOf = (choice: ReviewerChoice): ReviewerChoice['name'] =>
    choice.name ?? (choice.command ? 'command' : undefined);
  const name = choices.map(nameOf).find(Boolean) ?? 'checks';
  const own = choices.filter((choice) => (nameOf(choice) ?? name) === name);
  const settings: ReviewerSettings = {
    name,
    command: own.find(({ command }) => command)?.command,
    model: own.find(({ model }) => model)?.model,
    effort: own.find(({ effort }) => effort)?.effort,
    timeout: choices.find(({ timeout }) => timeout)?.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  };
  assertUsable(settings, plan);
  return settings;
}
