import type { Capture, Inputs, QaLedger } from '../../../schemas/qa.ts';

type Packed = Pick<QaLedger, 'captures' | 'inputs'>;

function toRanges(positions: number[]): string {
  const ranges: [number, number][] = [];
  for (const position of positions.sort((one, other) => one - other)) {
    const last = ranges.at(-1);
    if (last?.[1] === position - 1) last[1] = position;
    else ranges.push([position, position]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}

/** Null when a range leads outside the table. */
function fromRanges(ranges: string, table: Packed['inputs']): Inputs | null {
  const inputs: Inputs = new Map();
  for (const range of ranges.split(',').filter(Boolean)) {
    const [first = 0, last = first] = range.split('-').map(Number);
    if (first > last || last >= table.length) return null;
    for (const [name, fingerprint] of table.slice(first, last + 1)) inputs.set(name, fingerprint);
  }
  return inputs;
}

export function packInputs(captures: Iterable<Capture>): Packed {
  const table: Packed['inputs'] = [];
  const positions = new Map<string, Map<string, number>>();
  const positionOf = ([name, fingerprint]: [string, string]): number => {
    const versions = positions.get(name) ?? new Map<string, number>();
    const position = versions.get(fingerprint) ?? table.push([name, fingerprint]) - 1;
    positions.set(name, versions.set(fingerprint, position));
    return position;
  };
  const packed = [...captures].map((capture) => ({
    ...capture,
    inputs: toRanges([...capture.inputs].map(positionOf)),
  }));
  return { captures: packed, inputs: table };
}

/** Null when a capture names an input that the table lacks. */
export function unpackInputs({ captures, inputs: table }: Packed): Map<string, Capture> | null {
  const unpacked = new Map<string, Capture>();
  for (const capture of captures) {
    const inputs = fromRanges(capture.inputs, table);
    if (!inputs) return null;
    unpacked.set(capture.id, { ...capture, inputs });
  }
  return unpacked;
}
