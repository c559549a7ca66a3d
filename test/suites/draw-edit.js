/** Replaces one match of `pattern`, drawn from the sources that `isCandidate` takes. With no `replace`, `edited` is null. */
export function drawEdit(sources, isCandidate, pattern, replace, random) {
  const places = Object.entries(sources)
    .filter(([path]) => isCandidate(path))
    .flatMap(([path, text]) => [...text.matchAll(pattern)].map((match) => ({ path, text, match })));
  const { path, text, match } = places[Math.floor(random() * places.length)];
  const before = text.slice(0, match.index);
  return { path, before, edited: replace && before + replace(match[0]) + text.slice(match.index + match[0].length) };
}
