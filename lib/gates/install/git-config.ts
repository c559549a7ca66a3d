import { gitFailure, type Repo, records, tryGit } from '../../git/repo.ts';
import { run } from '../../process/run.ts';

/** Each value of each key that decides which hooks run, in the order that git reads them. The last one counts. */
export type HookSettings = Map<string, string[]>;

export const HOOK_KEYS = String.raw`^(core\.hookspath|hook\.)`;

const NO_SUCH_KEY = 5;

export async function readHookSettings(repo: Repo): Promise<HookSettings> {
  const args = ['config', '-z', '--get-regexp', HOOK_KEYS];
  const result = await tryGit(repo, args);
  if (result.code > 1) throw gitFailure(args, result);
  const settings: HookSettings = new Map();
  for (const record of records(result.stdout.toString(), '\0')) {
    const [key = '', value = 'true'] = record.split('\n');
    settings.set(key, [...(settings.get(key) ?? []), value]);
  }
  return settings;
}

/** Runs git directly, since simple-git refuses to write a key that names a command. */
export async function editConfig({ commonDir }: Repo, ...edit: string[]): Promise<void> {
  const args = ['config', '--file', 'config', ...edit];
  const { code, stderr } = await run(['git', ...args], { cwd: commonDir, timeoutSeconds: 30 });
  if (code !== 0 && code !== NO_SUCH_KEY) throw gitFailure(args, { code: code ?? 1, stdout: Buffer.of(), stderr });
}
