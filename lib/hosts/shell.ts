/** Reads enough of a shell command to see what it plainly does. It expands nothing, so it can only advise. */

export interface SimpleCommand {
  /** The `NAME=value` words in front of the program. */
  assignments: string[];
  /** The program and its arguments, unquoted, with wrappers such as `env` and `npx` taken off. */
  words: string[];
  /** Files that its output is redirected to. */
  outputs: string[];
}

const TOKEN =
  /[^\S\n]+|\\\n|#.*|(?<operator><<<|<<-?|\d?>>|&>>?|\d?>[|&]?|<&?|[;&|()`\n])|(?<word>(?:[^\s;&|()<>`'"\\]+|\\[\s\S]|'[^']*'|"(?:[^"\\]+|\\[\s\S])*(?:"|\\?$))+)/g;
const QUOTED = /\\([\s\S])|'([^']*)'|"((?:[^"\\]+|\\[\s\S])*)(?:"|\\?$)/g;
const ASSIGNMENT = /^\w+=/;
const WRAPPERS =
  /^(?:.*\/)?(?:[{!]|if|then|else|do|while|until|time|timeout|command|exec|export|env|sudo|nohup|node|npx|bunx|npm|pnpm|yarn|dlx)$/;
/** More than anyone types. Past these it is a file's content, and reading on would only be slow. */
const CHARACTERS_READ = 200_000;
const COMMANDS_READ = 500;

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\(["\\$`])/g, '$1'),
  );
}

function simple(words: string[], outputs: string[]): SimpleCommand {
  const isLeadIn = (word: string, at: number): boolean =>
    ASSIGNMENT.test(word) || WRAPPERS.test(word) || (at > 0 && /^[-\d]/.test(word));
  const found = words.findIndex((word, at) => !isLeadIn(word, at));
  const start = found < 0 ? words.length : found;
  return {
    assignments: words.slice(0, start).filter((word) => ASSIGNMENT.test(word)),
    words: words.slice(start),
    outputs,
  };
}

/** Where the text goes on after a here-document whose body starts at `from`. */
function skipHereDocument(script: string, from: number, delimiter: string): number {
  for (let start = from; start < script.length; ) {
    const end = script.indexOf('\n', start) + 1 || script.length;
    if (script.slice(start, end).trim() === delimiter) return end;
    start = end;
  }
  return script.length;
}

export function simpleCommands(command: string): SimpleCommand[] {
  const script = command.slice(0, CHARACTERS_READ);
  const commands: SimpleCommand[] = [];
  const tokens = new RegExp(TOKEN);
  const delimiters: string[] = [];
  let [words, outputs]: [string[], string[]] = [[], []];
  let redirection = '';

  for (let token = tokens.exec(script); token && commands.length < COMMANDS_READ; token = tokens.exec(script)) {
    const { operator, word } = token.groups ?? {};
    if (word !== undefined) {
      if (redirection === '') words.push(unquote(word));
      else if (/^<<-?$/.test(redirection)) delimiters.push(unquote(word));
      else if (/>\|?$/.test(redirection)) outputs.push(unquote(word));
      redirection = '';
    } else if (operator && /[<>]/.test(operator)) {
      redirection = operator;
    } else if (operator) {
      commands.push(simple(words, outputs));
      [words, outputs, redirection] = [[], [], ''];
      for (const delimiter of operator === '\n' ? delimiters.splice(0) : [])
        tokens.lastIndex = skipHereDocument(script, tokens.lastIndex, delimiter);
    }
  }
  return [...commands, simple(words, outputs)];
}
