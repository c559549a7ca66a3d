/** The files in which `npm version` writes the package's version. */
export function isVersioned(path: string): boolean {
  return /(?:^|\/)(?:package|package-lock|npm-shrinkwrap)\.json$/.test(path);
}

/** The text with the package's own version left out. Key order is kept, since `exports` depends on it. */
export function withoutVersion(text: string): string {
  try {
    const manifest = JSON.parse(text.replace(/^\uFEFF/, ''));
    delete manifest.version;
    if (manifest.lockfileVersion) delete manifest.packages?.['']?.version;
    return JSON.stringify(manifest);
  } catch {
    return text;
  }
}
