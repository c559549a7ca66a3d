// Draws faults from a seed. A file is drawn first and then a place in it, with no regard to what it will cost.
import { parseSync, Visitor } from 'oxc-parser';

/** Every ten faults have this mix, in this order. */
const KINDS = 'operator constant data deleted operator constant config operator constant data'.split(' ');
const SWAPS = { '+': '-', '-': '+', '*': '/', '/': '*', '<': '>', '>': '<', '===': '!==', '!==': '===' };
/** A list or an object with this many members is a table of data. */
const TABLE_SIZE = 10;

/** mulberry32. */
function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** The edits of each kind that a file allows, as `{ start, end, text }`. */
function sitesIn(path, source) {
  const sites = { operator: [], constant: [], data: [] };
  const tables = [];
  new Visitor({
    ArrayExpression: (node) => node.elements.length >= TABLE_SIZE && tables.push(node),
    ObjectExpression: (node) => node.properties.length >= TABLE_SIZE && tables.push(node),
    BinaryExpression({ left, operator }) {
      const start = source.indexOf(operator, left.end);
      if (SWAPS[operator]) sites.operator.push({ start, end: start + operator.length, text: SWAPS[operator] });
    },
    Literal({ start, end, value }) {
      const inTable = tables.some((table) => table.start < start && end < table.end);
      if (typeof value === 'number') sites[inTable ? 'data' : 'constant'].push({ start, end, text: String(value + 1) });
      else if (typeof value === 'string' && inTable && !value.startsWith('.'))
        sites.data.push({ start, end, text: JSON.stringify(`${value}X`) });
    },
  }).visit(parseSync(path, source).program);
  return sites;
}

/** Each fault is a kind, a label, and the files to commit. */
export function drawFaults(world, sources, { seed, count }) {
  const random = randomFrom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const files = sources.map((path) => ({ path, sites: sitesIn(path, world.read(path)) }));

  function edit(kind) {
    const { path, sites } = pick(files.filter((file) => file.sites[kind].length > 0));
    const [{ start, end, text }, source] = [pick(sites[kind]), world.read(path)];
    const label = `${path}:${source.slice(0, start).split('\n').length} ${source.slice(start, end)} to ${text}`;
    return { label, files: { [path]: source.slice(0, start) + text + source.slice(end) } };
  }
  function deleted() {
    const path = pick(sources);
    return { label: path, files: { [path]: null } };
  }
  function config() {
    const manifest = { ...JSON.parse(world.read('package.json')), type: 'module' };
    return { label: 'package.json type to module', files: { 'package.json': JSON.stringify(manifest, null, 2) } };
  }
  return Array.from({ length: count }, (_, at) => {
    const kind = KINDS[at % KINDS.length];
    return { kind, ...({ deleted, config }[kind] ?? edit)(kind) };
  });
}
