import { gunzipSync, gzipSync } from 'node:zlib';
import {
  type Source,
  type StoredRecords,
  type SuiteRecords,
  storedRecords,
  type Visit,
} from '../../../schemas/suite.ts';
import { readBytes, write } from '../files.ts';
import { type QaKey, qaReceiptFile } from './receipt.ts';

/** Compressed, less for its size than for gzip's checksum: one wrong digit would carry a test that has to run. */
function recordsFile(key: QaKey): string {
  return qaReceiptFile(key).replace(/\.md$/, '.executed.json.gz');
}

/** Gives each item its position in `table`, where equal items stand once. */
function interner<Item, Stored>(table: Stored[], store: (item: Item) => Stored, keyOf: (stored: Stored) => string) {
  const [byItem, byKey] = [new Map<Item, number>(), new Map<string, number>()];
  return (item: Item): number => {
    const known = byItem.get(item);
    if (known !== undefined) return known;
    const stored = store(item);
    const position = byKey.get(keyOf(stored)) ?? table.push(stored) - 1;
    byKey.set(keyOf(stored), position);
    byItem.set(item, position);
    return position;
  };
}

function pack(records: SuiteRecords): StoredRecords {
  const packed: StoredRecords = { schema: 1, sources: [], visits: [], reaches: [], suites: [] };
  const sourceAt = interner(
    packed.sources,
    (source: Source) => source,
    ({ path, fingerprint }) => `${fingerprint} ${path}`,
  );
  const visitAt = interner(
    packed.visits,
    ({ source, marks }: Visit): [number, string] => [sourceAt(source), marks],
    String,
  );
  const reachAt = interner(packed.reaches, (visits: Visit[]) => visits.map(visitAt), String);
  packed.suites = [...records.values()].map((record) => ({
    ...record,
    shared: [...record.shared],
    files: [...record.files].map(([path, { token, units }]) => ({
      ...{ path, token },
      units: units.map((unit) => ({ ...unit, reaches: unit.reaches.map(reachAt) })),
    })),
  }));
  return packed;
}

function entryOf<Item>(table: Item[], position: number): Item {
  const item = table[position];
  if (item === undefined) throw new RangeError(`There is no entry ${position}`);
  return item;
}

function unpack(packed: StoredRecords): SuiteRecords {
  const visits = packed.visits.map(([at, marks]) => ({ source: entryOf(packed.sources, at), marks }));
  const reaches = packed.reaches.map((positions) => positions.map((at) => entryOf(visits, at)));
  const records: SuiteRecords = new Map();
  for (const suite of packed.suites) {
    const files = suite.files.map(({ path, token, units }) => {
      const whole = units.map((unit) => ({ ...unit, reaches: unit.reaches.map((at) => entryOf(reaches, at)) }));
      return [path, { token, units: whole }] as const;
    });
    records.set(suite.scenario, { ...suite, shared: new Map(suite.shared), files: new Map(files) });
  }
  return records;
}

/** Records that are missing or damaged in any way are no records, and cost a whole run of each suite. */
export function readRecords(root: string, key: QaKey): SuiteRecords {
  try {
    const bytes = readBytes(root, recordsFile(key));
    return bytes ? unpack(storedRecords.parse(JSON.parse(gunzipSync(bytes).toString()))) : new Map();
  } catch {
    return new Map();
  }
}

export function writeRecords(root: string, key: QaKey, records: SuiteRecords): void {
  write(root, recordsFile(key), gzipSync(JSON.stringify(pack(records)), { level: 1 }));
}
