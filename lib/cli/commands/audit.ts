import { writeFileSync } from 'node:fs';
import { audit } from '../../audit/audit.ts';
import type { Audit } from '../../audit/audited.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { describeAudit } from '../../report/terminal/audit.ts';
import { reporting, someText } from '../options.ts';
import { type Printing, reply } from '../output.ts';

async function writeHtml(file: string, audits: Audit[]): Promise<void> {
  const [{ renderHtml }, { reportOfAudit }] = await Promise.all([
    import('../../report/html/render.ts'),
    import('../../report/content/of-audit.ts'),
  ]);
  writeFileSync(file, renderHtml(audits.map(reportOfAudit)));
}

export const command = reporting('audit', "Replay sessions, ours or Humanize's, and show where they were stuck")
  .argument('<dir...>', 'a session folder, a folder of them, or a repository')
  .option('--html <file>', 'also write one self-contained HTML file', someText)
  .action(async (dirs: string[], { html, json }: Printing & { html?: string }) => {
    const audits = await audit(dirs);
    const sessions = audits.map(({ audited }) => audited);
    if (html) await writeHtml(html, audits);
    const text = `${describeAudit(audits)}${html ? `\n\nWrote ${oneLine(html)}` : ''}`;
    reply({ json }, { text, data: { sessions, html } });
  });
