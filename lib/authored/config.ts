import { type Config, config } from '../../schemas/config.ts';
import { asTyped } from '../loop/text/printable.ts';
import { parseYaml } from './data.ts';
import { CONFIG_FILE } from './locations.ts';

export function parseConfig(text: string): Config {
  const fix = `Correct that line. The keys are ${Object.keys(config.shape).join(', ')}, in lower case; all are optional.`;
  return parseYaml(asTyped(text), config, { file: CONFIG_FILE, code: 'config-invalid', fix });
}
