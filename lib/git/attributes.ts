import { posix } from 'node:path';
import picomatch from 'picomatch';
import { unique } from '../loop/lists.ts';
import { textsAt } from './blobs.ts';
import type { Repo } from './repo.ts';

interface Mark {
  matches: (path: string) => boolean;
  generated: boolean;
}

/** Git's patterns have no braces, groups or negation. */
const AS_GIT = { dot: true, nobrace: true, noextglob: true, nonegate: true, strictSlashes: true };

/** The lines of one `.gitattributes` that set or unset `linguist-generated`. */
function marksIn(text: string): Mark[] {
  return text.split('\n').flatMap((line) => {
    const [, quoted, bare, attributes = ''] = /^(?:"([^"]+)"|([^#\s]\S*))\s(.*)/.exec(line.trim()) ?? [];
    const setting = attributes.split(/\s+/).findLast((word) => /^[-!]?linguist-generated(?:=|$)/.test(word));
    const pattern = quoted ?? bare;
    if (!pattern || !setting) return [];
    const glob = pattern.includes('/') ? pattern.replace(/^\/(?=.)/, '') : `**/${pattern}`;
    return { matches: picomatch(glob, AS_GIT), generated: /^linguist-generated(?:=true)?$/.test(setting) };
  });
}

/** The folders that hold a path, from the root down, each with its closing slash. */
function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [''] : [...foldersAbove(folder), `${folder}/`];
}

/**
 * Those of the paths that a commit marks `linguist-generated`.
 * `git check-attr` cannot be asked about a commit before 2.40, and mixes in attributes that no commit holds.
 */
export async function generatedAt(repo: Repo, commit: string, paths: string[]): Promise<Set<string>> {
  const files = unique(paths.flatMap(foldersAbove)).map((folder) => `${folder}.gitattributes`);
  const marks = new Map([...(await textsAt(repo, commit, files))].map(([file, text]) => [file, marksIn(text)]));
  const isGenerated = (path: string): boolean =>
    foldersAbove(path)
      .flatMap((folder) =>
        (marks.get(`${folder}.gitattributes`) ?? []).filter(({ matches }) => matches(path.slice(folder.length))),
      )
      .at(-1)?.generated ?? false;
  return new Set(paths.filter(isGenerated));
}
