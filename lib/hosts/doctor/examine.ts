import { join } from 'node:path';
import type { ReviewerSettings } from '../../../schemas/reviewer.ts';
import { gitDirsOf } from '../../agents/call.ts';
import { type Diagnosis, failed, ok, PATIENCE_SECONDS, warning } from '../../agents/diagnosis.ts';
import { checkOtherGits, readGateState } from '../../gates/install.ts';
import type { Repo } from '../../git/repo.ts';
import { problemsOf } from '../../loop/problem.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { cliCommand, findOnPath } from '../../process/installation.ts';
import { run, tail } from '../../process/run.ts';
import { assertCallable, type ReviewerChoice, settleReviewer } from '../../reviewers/choose.ts';
import { probeReviewer } from '../../reviewers/probe.ts';
import { readConfig } from '../../store/config.ts';
import { readBytes, readText } from '../../store/files.ts';
import { sharedDir } from '../../store/layout.ts';
import { readOpenSession } from '../../store/state.ts';
import { type HookFile, hookFilesOf } from '../hook-files.ts';
import { HOST_NAMES, type NamedHost } from '../hosts.ts';
import { installedHosts } from '../install.ts';

export interface Examination {
  reviewer: ReviewerChoice;
  callReviewer: boolean;
}

/** What a GUI client gives its hooks. */
const BARE_PATH = '/usr/bin:/bin';

function runInit(root: string, flags = ''): { fix: string; commands: string[] } {
  return { fix: 'Run:', commands: [`${cliCommand(root)} init${flags}`] };
}

/** A refusal fails one check, and the others still run. */
async function attempt(check: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<Diagnosis[]> {
  try {
    return await check();
  } catch (error) {
    return problemsOf(error).map(failed);
  }
}

async function checkGates(repo: Repo): Promise<Diagnosis> {
  const { problem } = await readGateState(repo);
  if (problem) return failed({ ...problem, code: 'gates' });
  const otherGit = await checkOtherGits(repo);
  return otherGit ? warning(otherGit) : ok('gates', 'Git runs the commit and push gates.');
}

async function checkLaunch({ root, commonDir }: Repo): Promise<Diagnosis> {
  const shims = join(sharedDir(commonDir), 'shims');
  if (!readBytes(shims, 'agent-hook.sh'))
    return failed({
      code: 'launch',
      message: 'This clone has no shims, so every hook does nothing.',
      ...runInit(root),
    });
  const options = { cwd: root, env: { PATH: BARE_PATH }, timeoutSeconds: PATIENCE_SECONDS };
  const { code, stderr } = await run(['/bin/sh', join(shims, 'launch.sh'), '--version'], options);
  if (code === 0) return ok('launch', 'The hooks find Node and rlcr-check, even on a bare PATH.');
  const message = 'On a bare PATH, the hooks cannot start Node and rlcr-check.';
  return failed({ code: 'launch', message, detail: tail(stderr), ...runInit(root) });
}

function checkHooks(root: string, { name, title }: NamedHost, hooks: HookFile, reviewerSeconds: number): Diagnosis {
  const code = `${name}-hooks` as const;
  const file = hooks.path;
  const text = readText(root, file) ?? '';
  const key = hooks.switchedOffBy(text);
  if (key) return failed({ code, file, message: `"${key}" switches off every hook.`, fix: 'Remove that setting.' });
  const missing = hooks.missingHooks(text, reviewerSeconds).join(', ');
  if (missing === '') return ok(code, `${file} has the hooks for ${title}.`);
  const problem = { code, file, ...runInit(root, ` --host ${name}`) };
  return hooks.isLocal
    ? warning({ ...problem, message: `${title} runs no hooks when it is started in a subfolder.` })
    : failed({
        ...problem,
        message: `These hooks are missing, changed, or would time out before the reviewer: ${missing}.`,
      });
}

function checkHosts(root: string, hosts: NamedHost[]): Diagnosis[] {
  if (hosts.length === 0) {
    const message = `No agent has the hooks, so each round must be ended with "${cliCommand(root)} next".`;
    return [
      warning({ code: 'hosts', message, fix: `For an agent: ${cliCommand(root)} init --host ${HOST_NAMES.join('|')}` }),
    ];
  }
  if (cliCommand(root).startsWith('npx ') || findOnPath('rlcr-check')) return [];
  const message = 'The skills call rlcr-check, which is neither on PATH nor in node_modules.';
  return [
    warning({ code: 'skills', message, fix: 'Install it in the project or globally, and run init --host again.' }),
  ];
}

async function checkReviewer(repo: Repo, reviewer: ReviewerSettings, call: boolean): Promise<Diagnosis> {
  const code = 'reviewer';
  assertCallable(reviewer);
  if (reviewer.name === 'checks') return ok(code, "The reviewer is checks: the plan's scenarios, with no model.");
  const name = oneLine(reviewer.command ?? reviewer.name);
  if (!call) return ok(code, `The reviewer is ${name}. To try it with one real call, add --call-reviewer.`);
  const cause = await probeReviewer(repo, reviewer);
  if (cause === null) return ok(code, `The reviewer, ${name}, was called and read a file.`);
  const fix = `Run ${name} yourself to mend its login, quota or sandbox, or choose another with --reviewer.`;
  return failed({ code, message: `The reviewer, ${name}, failed a real call.`, detail: cause, fix });
}

async function checkAgents(repo: Repo, { reviewer: flags, callReviewer }: Examination): Promise<Diagnosis[]> {
  const { root } = repo;
  const reviewer = settleReviewer([flags, readOpenSession(root)?.reviewer ?? {}, readConfig(root).reviewer]);
  const hosts = installedHosts(root);
  const checks = [
    () => checkHosts(root, hosts),
    ...hosts.flatMap((host) => hookFilesOf(host).map((file) => () => [checkHooks(root, host, file, reviewer.timeout)])),
    ...hosts.map((host) => async () => host.examine?.({ root, gitDirs: await gitDirsOf(repo) }) ?? []),
    async () => [await checkReviewer(repo, reviewer, callReviewer)],
  ];
  return (await Promise.all(checks.map(attempt))).flat();
}

export async function examine(repo: Repo, examination: Examination): Promise<Diagnosis[]> {
  return [await checkGates(repo), await checkLaunch(repo), ...(await attempt(() => checkAgents(repo, examination)))];
}
