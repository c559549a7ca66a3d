import { printable } from '../../loop/text/printable.ts';
import { templates } from '../../store/templates.ts';
import { pageOf, withText } from '../page.ts';
import type { Story } from '../story.ts';

/** One self-contained file, with an index if there are several stories. `overrides` is a folder of templates. */
export function renderHtml(stories: Story[], overrides?: string): string {
  const pages = stories.map((story) => withText(pageOf(story), printable));
  return templates(overrides, { outputEscape: 'escape' })('report.html', { pages });
}
