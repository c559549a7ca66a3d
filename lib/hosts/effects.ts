import { basename, resolve } from 'node:path';
import type { ToolCall } from './payload.ts';
import { type SimpleCommand, simpleCommands } from './shell.ts';

/** What a tool call would do that the guard cares about. Paths are absolute. */
export type Effect =
  | { kind: 'write' | 'remove'; path: string; copiedFrom?: string }
  /** One of the operator's verbs, or a way round the git gates. */
  | { kind: 'verb' | 'bypass'; what: string };

const OPERATOR_VERBS = ['waive', 'resume', 'cancel', 'pause', 'uninstall'];
const OUR_PROGRAM = /(?:^|\/)rlcr-check(?:@[^/]*)?$|(?:^|\/)dist\/cli\.js$/;
const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const GIT_OPTIONS_WITH_VALUE = ['-c', '-C', '--git-dir', '--work-tree'];
const DEEPEST_SHELL = 3;

function isFlag(word: string): boolean {
  return word.startsWith('-');
}

function onPaths(kind: 'write' | 'remove', paths: string[], cwd: string): Effect[] {
  return paths.map((path) => ({ kind, path: resolve(cwd, path) }));
}

function patchEffects(patch: string, cwd: string): Effect[] {
  return [...patch.matchAll(PATCH_HEADER)].flatMap(([, action, path = '']) =>
    onPaths(action === 'Delete File' ? 'remove' : 'write', [path.trim()], cwd),
  );
}

function fileEffects(program: string, args: string[], cwd: string): Effect[] {
  const operands = args.filter((word) => !isFlag(word));
  const [sources, target] = [operands.slice(0, -1), operands.slice(-1)];
  switch (program) {
    case 'rm':
    case 'unlink':
      return onPaths('remove', operands, cwd);
    case 'mv':
      return [...onPaths('remove', sources, cwd), ...onPaths('write', target, cwd)];
    case 'cp':
      return target.map((path) => ({
        kind: 'write',
        path: resolve(cwd, path),
        copiedFrom: resolve(cwd, sources[0] ?? ''),
      }));
    case 'tee':
    case 'truncate':
      return onPaths('write', operands, cwd);
    case 'sed':
    case 'perl':
      return args.some((word) => /^-[a-zE]{0,3}i|^--in-place/.test(word)) ? onPaths('write', operands, cwd) : [];
    default:
      return [];
  }
}

function gitEffects(args: string[], cwd: string): Effect[] {
  const at = args.findIndex((word, index) => !isFlag(word) && !GIT_OPTIONS_WITH_VALUE.includes(args[index - 1] ?? ''));
  const [verb = '', ...rest] = args.slice(at);
  if (verb === 'rm' || verb === 'mv') return rest.includes('--cached') ? [] : fileEffects(verb, rest, cwd);
  if (verb !== 'commit' && verb !== 'push') return [];
  const flags = rest.filter((_, index) => !/^(?:-[a-z]*m|--message)$/.test(rest[index - 1] ?? ''));
  // For push, -n is a dry run.
  const skipsHooks = (flag: string): boolean =>
    flag === '--no-verify' || (verb === 'commit' && /^-[aqsve]*n/.test(flag));
  if (flags.some(skipsHooks)) return [{ kind: 'bypass', what: `git ${verb} --no-verify` }];
  const movesHooks = args.slice(0, at).some((word) => /^core\.hookspath=/i.test(word));
  return movesHooks ? [{ kind: 'bypass', what: `git -c core.hooksPath ${verb}` }] : [];
}

function programEffects({ words: [path = '', ...args] }: SimpleCommand, cwd: string, depth: number): Effect[] {
  const program = basename(path);
  if (OUR_PROGRAM.test(path)) {
    const verb = args.find((word) => !isFlag(word)) ?? '';
    return OPERATOR_VERBS.includes(verb) && !args.includes('--help') ? [{ kind: 'verb', what: verb }] : [];
  }
  if (/^(?:ba|da|z)?sh$/.test(program) && /^-[a-z]*c$/.test(args[0] ?? '') && depth < DEEPEST_SHELL)
    return shellEffects(args[1] ?? '', cwd, depth + 1);
  return program === 'git' ? gitEffects(args, cwd) : fileEffects(program, args, cwd);
}

function shellEffects(script: string, start: string, depth = 0): Effect[] {
  let cwd = start;
  return simpleCommands(script).flatMap((command): Effect[] => {
    const [program, dir = '.'] = command.words;
    if (program === 'cd') cwd = resolve(cwd, dir);
    const overridesPush = command.assignments.some((word) => word.startsWith('RLCR_ALLOW_PUSH='));
    return [
      ...(overridesPush ? [{ kind: 'bypass', what: 'RLCR_ALLOW_PUSH' } as const] : []),
      ...onPaths('write', command.outputs, cwd),
      ...(program === 'apply_patch' ? patchEffects(script, cwd) : programEffects(command, cwd, depth)),
    ];
  });
}

export function effectsOf({ file, command, dir }: ToolCall, agentCwd: string): Effect[] {
  const cwd = resolve(agentCwd, dir ?? '');
  if (command === null) return onPaths('write', file === null ? [] : [file], cwd);
  return command.trimStart().startsWith('*** Begin Patch') ? patchEffects(command, cwd) : shellEffects(command, cwd);
}
