import * as z from 'zod';
import { git, type Repo } from '../../git/repo.ts';
import { unique } from '../../loop/lists.ts';
import { listed } from '../../loop/text/wording.ts';
import { findOnPath } from '../../process/installation.ts';
import { type Finished, run, tail } from '../../process/run.ts';
import { jsonLines } from '../../reviewers/wire.ts';
import { isOurs } from '../settings.ts';
import { type Diagnosis, failed, ok, PATIENCE_SECONDS, warning } from './diagnosis.ts';

/** Codex's sandbox makes git's folders read-only, unless each is named as writable. */
export const CODEX_LAUNCH =
  'codex -s workspace-write --add-dir "$(git rev-parse --git-common-dir)" --add-dir "$(git rev-parse --git-dir)"';

const hook = z.object({ eventName: z.string(), command: z.unknown(), enabled: z.boolean(), trustStatus: z.string() });
const hooksList = z.object({
  id: z.literal(2),
  result: z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }),
});

/** Asks Codex itself, since the trust is a hash of its own making. */
async function checkTrust({ root }: Repo): Promise<Diagnosis> {
  const code = 'codex-trust';
  const input = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'rlcr-check', version: '0' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [root] } },
  ]
    .map((request) => `${JSON.stringify(request)}\n`)
    .join('');
  const options = { cwd: root, input, openUntil: /"id":2\b.*\n/, timeoutSeconds: PATIENCE_SECONDS };
  const { stdout, stderr } = await run(['codex', 'app-server'], options);
  const [answer] = jsonLines(stdout, hooksList);
  const fix = 'Start codex here, trust the folder, and approve each rlcr-check hook. /hooks lists them.';
  if (!answer) return failed({ code, message: 'Codex did not say which hooks it trusts.', detail: tail(stderr), fix });
  const ours = answer.result.data.flatMap(({ hooks }) => hooks).filter(isOurs);
  if (ours.length === 0)
    return failed({
      code,
      message: 'Codex loads no hooks here: it does not trust the folder, or its hooks are off.',
      fix,
    });
  const skipped = ours.filter(({ enabled, trustStatus }) => !enabled || !['trusted', 'managed'].includes(trustStatus));
  if (skipped.length === 0) return ok(code, 'Codex trusts the hooks.');
  const events = listed(skipped.map(({ eventName }) => eventName));
  return failed({ code, message: `Codex skips these hooks in silence, as untrusted or switched off: ${events}.`, fix });
}

async function checkSandbox(repo: Repo): Promise<Diagnosis> {
  const code = 'codex-sandbox';
  const dirs = unique([repo.commonDir, (await git(repo, ['rev-parse', '--absolute-git-dir'])).trim()]);
  const writeInSandbox = (...settings: string[]): Promise<Finished> => {
    const flags = ['sandbox_mode="workspace-write"', ...settings].flatMap((setting) => ['-c', setting]);
    const script = 'for dir; do touch "$dir/rlcr-probe" && rm "$dir/rlcr-probe" || exit; done';
    const options = { cwd: repo.root, timeoutSeconds: PATIENCE_SECONDS };
    return run(['codex', 'sandbox', ...flags, '--', 'sh', '-c', script, 'sh', ...dirs], options);
  };
  if ((await writeInSandbox()).code === 0) return ok(code, "Codex's sandbox lets the agent commit.");
  const roots = `sandbox_workspace_write.writable_roots=${JSON.stringify(dirs)}`;
  const widened = await writeInSandbox(roots);
  if (widened.code === 0) {
    return warning({
      code,
      message:
        "Codex's sandbox makes .git read-only, so the agent cannot start a session or commit. With .git added, it can.",
      fix: `Put ${roots} at the top of Codex's config.toml, or start it each time with:`,
      commands: [CODEX_LAUNCH],
    });
  }
  return failed({
    code,
    message: "Codex's sandbox cannot write to .git, even when told that it may.",
    detail: tail(widened.stderr),
    fix: 'Mend what it reports. On Linux it needs bubblewrap and user namespaces, which some containers lack.',
  });
}

export async function checkCodex(repo: Repo): Promise<Diagnosis[]> {
  if (findOnPath('codex')) return [await checkTrust(repo), await checkSandbox(repo)];
  const message = 'There is no codex on PATH, so its trust and its sandbox were not checked.';
  return [warning({ code: 'codex-trust', message, fix: 'If you use Codex here, run this again where it is on PATH.' })];
}
