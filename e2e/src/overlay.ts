// A folder laid out as ExileAPI's. Its "ExileCore.dll" is an assembly of ours: dotnet build -c Release plugins/ExileCompanion.Sim
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repository } from "./standin.ts";
import { User } from "./user.ts";

const simulator = join(repository, "plugins/ExileCompanion.Sim/bin/Release/net10.0/ExileCompanion.Sim.dll");

export const simulate = (...words: string[]) => execFileSync("dotnet", [simulator, ...words]);
export const python = (script: string, ...words: string[]) => execFileSync("python3", ["-c", script, ...words]);

// Large bodies are holes.
const ARCHIVE = `import sys, tarfile
with open(sys.argv[1], "wb") as out:
    for n in range(int(sys.argv[2])):
        head = tarfile.TarInfo(f"memory/Group{n % 97}/{0x7FF600000000 + n * 4096:016X}.bin")
        head.size, head.mtime = int(sys.argv[3]), 1.5
        out.write(head.tobuf(getattr(tarfile, sys.argv[4] + "_FORMAT"))); out.seek(head.size, 1)
    out.write(bytes(1024))`;

export const writeArchive = (path: string, members: number, size: number, format: "PAX" | "USTAR") =>
  python(ARCHIVE, path, String(members), String(size), format);

export class Overlay extends User {
  readonly root = join(this.home, "Poe & $Helper");

  constructor() {
    super();
    Object.assign(this.env, { HOME: this.home, PATH: process.env.PATH });
    this.put("GameOffsets.dll", "not an assembly");
    mkdirSync(join(this.root, "snapshots"));
    copyFileSync(simulator, join(this.root, "ExileCore.dll"));
  }

  /** Writes a file below the root, as of some seconds ago. */
  put(name: string, content: string | Buffer, age = 0): string {
    const path = join(this.root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    if (age) utimesSync(path, Date.now() / 1000 - age, Date.now() / 1000 - age);
    return path;
  }
}
