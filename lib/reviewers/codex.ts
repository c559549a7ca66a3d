import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { run } from '../process/run.ts';
import { ifPresent, readBytes } from '../store/files.ts';
import { type Call, outageOf, type Reply, type Reviewer, runOptions, succeeded } from './reviewer.ts';
import { answerSchema, jsonLines } from './wire.ts';

/** Codex's own default is low. */
const DEFAULT_EFFORT = 'high';
const PROJECT_SKILL_DIRS = ['.agents/skills', '.codex/skills'];

const problem = z.object({ message: z.string() });
const event = z.object({
  type: z.string(),
  message: z.string().optional(),
  error: problem.optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
});

/** A JSON string is a TOML string too. */
const toml = JSON.stringify;

function projectSkills(root: string): string[] {
  return PROJECT_SKILL_DIRS.flatMap((dir) =>
    (ifPresent(() => readdirSync(join(root, dir), { recursive: true, encoding: 'utf8' })) ?? [])
      .filter((file) => basename(file) === 'SKILL.md')
      .map((file) => join(root, dir, file)),
  );
}

/** Shuts out what the implementer can edit: AGENTS.md, `.codex/`, and skills, which a `$name` in a summary would load. */
function unsteered({ root, commonDir }: Repo): string[] {
  // A linked work tree has the trust of its main checkout.
  const projects = unique([root, dirname(commonDir)]).map((dir) => `${toml(dir)}={trust_level="untrusted"}`);
  const skills = projectSkills(root).map((path) => `{path=${toml(path)},enabled=false}`);
  return [
    'project_doc_max_bytes=0',
    `projects={${projects.join(',')}}`,
    ...(skills.length > 0 ? [`skills.config=[${skills.join(',')}]`] : []),
  ];
}

async function exec(call: Call, scratch: string): Promise<Reply> {
  const { model, effort = DEFAULT_EFFORT } = call.session.reviewer;
  const [schemaFile, answerFile] = [join(scratch, 'schema.json'), join(scratch, 'answer.json')];
  writeFileSync(schemaFile, answerSchema());
  const settings = ['approval_policy="never"', `model_reasoning_effort=${toml(effort)}`, ...unsteered(call.repo)];
  const argv = [
    // A rule that allows a command runs it outside the sandbox.
    ...['codex', 'exec', '--json', '--ephemeral', '-s', 'read-only', '--ignore-rules'],
    ...['--disable', 'hooks', '--disable', 'unbounded_connection_retries'],
    ...settings.flatMap((setting) => ['-c', setting]),
    ...(model ? ['--model', model] : []),
    ...['--output-schema', schemaFile, '-o', answerFile, '-'],
  ];
  const finished = await run(argv, runOptions(call));
  const events = jsonLines(finished.stdout, event);
  const tokens = events.findLast(({ usage }) => usage)?.usage;
  const usage = tokens && { ...tokens, cost_usd: null };
  if (succeeded(finished)) return { kind: 'answer', text: readBytes(scratch, answerFile)?.toString() ?? '', usage };
  const said = events.flatMap(({ error, message }) => error?.message ?? message ?? []).at(-1);
  return { ...outageOf(finished, call, said), usage };
}

/** Each call has a folder of its own, since a failed run leaves an older answer file as it was. */
export const codex: Reviewer = async (call) => {
  const scratch = mkdtempSync(join(tmpdir(), 'rlcr-codex-'));
  try {
    return await exec(call, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
};
