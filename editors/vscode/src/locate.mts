// Finds the unleak program. It looks at files, and runs nothing.

import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Surroundings {
  /** The setting `unleak.path`. */
  setting: string;
  /** The workspace's folders. */
  folders: string[];
  /** The Python that the user has chosen for the workspace. */
  interpreter?: string;
  env: NodeJS.ProcessEnv;
  trusted: boolean;
}

/** A program with the environment to run it in, or a message for the user. */
export type Located = { program: string; env: NodeJS.ProcessEnv } | { failure: string };

const windows = process.platform === "win32";
const scripts = windows ? "Scripts" : "bin";

export function locate(around: Surroundings): Located {
  const { setting, folders, env, trusted } = around;
  const allowed = (place: string): boolean => trusted || !folders.some((folder) => encloses(folder, place));
  // Windows spells it Path. A relative entry would mean the workspace, where the server starts.
  const pathKey = Object.keys(env).find((key) => (windows ? key.toUpperCase() : key) === "PATH") ?? "PATH";
  const onPath = (env[pathKey] ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));

  const within = (places: string[], name: string): string[] =>
    places.map((place) => path.join(place, windows && path.extname(name) === "" ? `${name}.exe` : name));
  let candidates: string[];
  if (setting === "") {
    candidates = within([...environments(around), ...onPath], "unleak");
  } else if (path.basename(setting) === setting) {
    candidates = within(onPath, setting);
  } else {
    const named = path.resolve(folders[0] ?? homedir(), expand(setting));
    candidates = within([path.dirname(named)], path.basename(named));
  }

  const present = candidates.filter(isProgram);
  const program = present.find(allowed);
  if (program !== undefined) {
    // The server runs git, which it finds on PATH.
    return { program, env: trusted ? env : { ...env, [pathKey]: onPath.filter(allowed).join(path.delimiter) } };
  }
  if (present[0] !== undefined) {
    return { failure: `unleak was not started, since ${present[0]} belongs to a workspace that is not trusted.` };
  }
  if (setting !== "") {
    return { failure: `The setting unleak.path is "${setting}", but that is no program.` };
  }
  return {
    failure:
      "unleak was not found in the project's Python environment or on PATH. Install it in one of them, or set unleak.path.",
  };
}

/** The folders in which the project's environments keep their programs, the likeliest first. */
function environments({ interpreter, folders, env }: Surroundings): string[] {
  const prefixes = folders.flatMap((folder) => [path.join(folder, ".venv"), path.join(folder, "venv")]);
  // Conda on Windows has its Python above the scripts.
  const beside = interpreter ? [path.dirname(interpreter), path.join(path.dirname(interpreter), scripts)] : [];
  const active = [env.VIRTUAL_ENV, env.CONDA_PREFIX].filter((prefix) => prefix !== undefined);
  return [...beside, ...[...prefixes, ...active].map((prefix) => path.join(prefix, scripts))].filter((folder) =>
    path.isAbsolute(folder),
  );
}

function expand(setting: string): string {
  return setting.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** A link counts both where it is and where it leads. */
function encloses(folder: string, place: string): boolean {
  return spellings(folder).some((outer) =>
    spellings(place).some((inner) => {
      const relative = path.relative(outer, inner);
      return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
    }),
  );
}

function spellings(place: string): string[] {
  try {
    const folder = realpathSync.native(path.dirname(place));
    return [place, path.join(folder, path.basename(place)), realpathSync.native(place)];
  } catch {
    return [place];
  }
}
