import { printable } from '../../loop/text/printable.ts';
import { templates } from '../../store/templates.ts';
import type { Report } from '../content/shape.ts';
import { pageOf, withText } from '../page/page.ts';

/** One self-contained file, with an index if there are several reports. `overrides` is a folder of templates. */
export function renderHtml(reports: Report[], overrides?: string): string {
  const pages = reports.map((report) => withText(pageOf(report), printable));
  return templates(overrides, { outputEscape: 'escape' })('report.html', { pages });
}
