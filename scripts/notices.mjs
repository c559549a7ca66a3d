import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** The folders of the packages that put any code into these esbuild outputs. */
function bundledPackages(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  return [...new Set(inputs.flatMap(([path]) => PACKAGE_FOLDER.exec(path) ?? []))];
}

/** A package with no licence file has its notice at the end of its README. */
function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const texts = (name) =>
    readdirSync(folder)
      .filter((file) => name.test(file))
      .map(read)
      .join('\n\n');
  const { name, version } = JSON.parse(read('package.json'));
  const notice = texts(NOTICE_FILE) || /^#* *licen[cs]e$.*/ims.exec(texts(/^readme/i))?.[0];
  if (!notice) throw new Error(`${name} is bundled, but has no licence notice.`);
  return `${name} ${version}\n\n${notice}\n`;
}

export function writeNotices(metafiles) {
  const notices = [...new Set(bundledPackages(metafiles).map(noticeOf))].sort();
  const lead = `The files in dist/ hold code from these ${notices.length} packages, each under its own licence.\n`;
  writeFileSync('THIRD-PARTY-NOTICES', [lead, ...notices].join(`\n${'-'.repeat(80)}\n\n`));
}
