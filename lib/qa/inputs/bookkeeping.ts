import { RECEIPTS_DIR } from '../../git/content.ts';
import { PRIVATE_PATHS } from '../../store/layout.ts';

const BOOKKEEPING = ['.git', RECEIPTS_DIR, ...PRIVATE_PATHS];
/** Where test runners keep caches, which every run rewrites. */
const TOOL_CACHE = /(?:^|\/)node_modules\/\.(?:cache|vite|vitest|vite-temp|tmp)(?:\/|$)/;

/** Whether a path changes merely because QA ran, and so is nobody's input. */
export function isBookkeeping(path: string): boolean {
  return path === '.rlcr' || TOOL_CACHE.test(path) || BOOKKEEPING.some((own) => `${path}/`.startsWith(`${own}/`));
}
