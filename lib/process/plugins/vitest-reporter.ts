/** A reporter for vitest that writes down what no trace shows: its config is bundled by native code. */
import { writeFileSync } from 'node:fs';

interface Vite {
  config: { configFile?: string; configFileDependencies: string[] };
}

interface Project {
  vite?: Vite;
  /** The name of `vite` before vitest 3. */
  server?: Vite;
  config: {
    globalSetup?: string | string[];
    isolate?: boolean;
    poolOptions?: Record<string, { isolate?: boolean } | undefined>;
  };
}

export interface VitestSetup {
  configFiles: string[];
  globalSetup: string[];
  isolated: boolean;
}

export default class {
  onInit(vitest: Project & { projects: Project[] }): void {
    const projects = [vitest, ...vitest.projects];
    const vites = projects.flatMap((project) => (project.vite ?? project.server)?.config ?? []);
    const setup: VitestSetup = {
      configFiles: vites.flatMap(({ configFile, configFileDependencies }) =>
        configFileDependencies.concat(configFile ?? []),
      ),
      globalSetup: projects.flatMap(({ config }) => config.globalSetup ?? []),
      isolated: projects
        .flatMap(({ config }) => [config, ...Object.values(config.poolOptions ?? {})])
        .every((options) => options?.isolate !== false),
    };
    writeFileSync(process.env.RLCR_REPORT_FILE ?? '', JSON.stringify(setup));
  }
}
