import type { Problem } from '../../loop/problem.ts';
import { oneLine, printable } from '../../loop/text/printable.ts';

function indent(text: string, margin: string): string {
  return printable(text).replace(/^/gm, margin);
}

function formatProblem({ code, file, line, message, detail, fix, commands = [] }: Problem): string {
  const place = file ? `${oneLine(file)}${line ? `:${line}` : ''}: ` : '';
  return [
    `${place}${oneLine(message)} [${code}]`,
    ...(detail ? [indent(detail, '  | ')] : []),
    `  fix: ${printable(fix)}`,
    ...commands.map((command) => indent(command, '    ')),
  ].join('\n');
}

export function formatProblems(problems: Problem[]): string {
  return problems.map(formatProblem).join('\n');
}
