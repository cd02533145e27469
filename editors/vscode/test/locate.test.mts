import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { test, type TestContext } from "node:test";

import { locate, type Surroundings } from "../src/locate.mts";

interface Machine {
  at: (name: string) => string;
  /** The program from the top of the machine, or the failure. */
  find: (changes?: Partial<Surroundings>) => string;
}

/** A folder with programs, of which `project` is the workspace and `usr/bin` is on PATH. */
function machine(t: TestContext, ...programs: string[]): Machine {
  const top = mkdtempSync(path.join(tmpdir(), "unleak-"));
  t.after(() => {
    rmSync(top, { recursive: true });
  });
  const at = (name: string): string => path.join(top, name);
  for (const name of [...programs, "project/main.py", "usr/bin/git"]) {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    writeFileSync(at(name), "", { mode: programs.includes(name) ? 0o755 : 0o644 });
  }
  return {
    at,
    find: (changes) => {
      const found = locate({ setting: "", folders: [at("project")], env: { PATH: at("usr/bin") }, trusted: true, ...changes });
      return "failure" in found ? found.failure : path.relative(top, found.program);
    },
  };
}

test("the setting, the chosen Python, the project's environment, an active one and PATH count in that order", (t) => {
  const order = ["opt/u", "chosen/bin/unleak", "project/.venv/bin/unleak", "project/venv/bin/unleak", "active/bin/unleak", "conda/bin/unleak", "usr/bin/unleak"];
  const { at, find } = machine(t, ...order);
  const env = { PATH: at("usr/bin"), VIRTUAL_ENV: at("active"), CONDA_PREFIX: at("conda") };
  for (const program of order) {
    assert.equal(find({ setting: program === "opt/u" ? at(program) : "", interpreter: at("chosen/bin/python"), env }), program);
    rmSync(at(program));
  }
  assert.match(find({ env }), /not found in the project's Python environment or on PATH.*set unleak\.path/);
});

test("the setting may be a name on PATH, or start at the workspace", (t) => {
  const { find } = machine(t, "usr/bin/unleak-next", "project/tools/unleak");
  assert.equal(find({ setting: "unleak-next" }), "usr/bin/unleak-next");
  assert.equal(find({ setting: "tools/unleak" }), "project/tools/unleak");
  assert.equal(find({ setting: "${workspaceFolder}/tools/unleak" }), "project/tools/unleak");
});

test("a setting that names no program is an error, whatever else there is", (t) => {
  const { at, find } = machine(t, "usr/bin/unleak");
  for (const setting of [at("missing"), at("usr/bin"), at("project/main.py")]) {
    assert.equal(find({ setting }), `The setting unleak.path is "${setting}", but that is no program.`);
  }
});

test("no program of an untrusted workspace is chosen, by any way", (t) => {
  const { at, find } = machine(t, "project/.venv/bin/unleak");
  const inside = at("project/.venv/bin");
  symlinkSync(inside, at("linked"));
  symlinkSync(path.join(inside, "unleak"), at("usr/bin/alias"));
  const ways: Partial<Surroundings>[] = [
    {},
    { setting: ".venv/bin/unleak" },
    { setting: "alias" },
    { setting: "unleak", env: { PATH: inside } },
    { setting: "unleak", env: { PATH: at("linked") } },
  ];
  for (const way of ways) {
    assert.doesNotMatch(find(way), / /);
    assert.match(find({ ...way, trusted: false }), /belongs to a workspace that is not trusted/);
  }
});

test("an untrusted workspace cannot choose a program by a link to it", (t) => {
  const { at, find } = machine(t, "opt/other", "project/.venv/bin/python");
  symlinkSync(at("opt/other"), at("project/.venv/bin/unleak"));
  assert.match(find({ trusted: false }), /not trusted/);
});

test("an untrusted workspace is checked by a program from outside, with a PATH that leads nowhere into it", (t) => {
  const { at } = machine(t, "project/.venv/bin/unleak", "project-tools/unleak");
  const env = { PATH: [".", "", at("project/.venv/bin"), at("project-tools")].join(path.delimiter) };
  assert.deepEqual(locate({ setting: "", folders: [at("project")], env, trusted: false }), {
    program: at("project-tools/unleak"),
    env: { PATH: at("project-tools") },
  });
});

test("an untrusted workspace can set none of the settings", () => {
  const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")) as {
    capabilities: { untrustedWorkspaces: { restrictedConfigurations: string[] } };
    contributes: { configuration: { properties: object } };
  };
  assert.deepEqual(
    manifest.capabilities.untrustedWorkspaces.restrictedConfigurations,
    Object.keys(manifest.contributes.configuration.properties),
  );
});
