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

function noticeOf(folder) {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { name, version, author, licenses, license = licenses?.map(({ type }) => type).join(' OR ') } = manifest;
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, but states no licence.`);
  const credit = `This package ships no licence file. Its manifest gives ${license}${author ? `, by ${author.name ?? author}` : ''}.`;
  return `${name} ${version}${license ? ` (${license})` : ''}\n\n${texts.join('\n\n') || credit}\n`;
}

export function writeNotices(metafiles) {
  const notices = [...new Set(bundledPackages(metafiles).map(noticeOf))].sort();
  const lead = `The files in dist/ hold code from these ${notices.length} packages, each under its own licence.\n`;
  writeFileSync('THIRD-PARTY-NOTICES', [lead, ...notices].join(`\n${'-'.repeat(80)}\n\n`));
}
