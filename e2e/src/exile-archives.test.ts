// Core snapshots, against archives that GNU tar, Python and .NET have written.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Assistant } from "./game.ts";
import { Overlay, python, simulate } from "./overlay.ts";

type Page = { matches: { path: string }[]; nextCursor?: string };

const PACK = `import sys, tarfile
with tarfile.open(sys.argv[1], "w", format=getattr(tarfile, sys.argv[3]), pax_headers={"comment": "all"}) as it: it.add(sys.argv[2], ".")`;

// Its body is a hole, and takes no room.
const HUGE = `import sys, tarfile
with open(sys.argv[1], "wb") as out:
    for name, size in [("huge", 9 << 30), ("after", 512)]:
        head = tarfile.TarInfo(name); head.size = size
        out.write(head.tobuf(getattr(tarfile, sys.argv[2]))); out.seek(size - 3, 1); out.write(b"end")
    out.write(bytes(1024))`;

test("core snapshots", async (t) => {
  const hud = new Overlay();
  t.after(() => hud.leave());
  const ai = new Assistant(await hud.connect("auto"));
  const file = (name: string) => join(hud.root, `snapshots/${name}.exapisnap`);
  const of = (name: string, more = {}) => ({ snapshot_name: `${name}.exapisnap`, ...more });
  const tar = (...words: string[]) =>
    execFileSync("tar", words, { encoding: "utf8", env: { ...hud.env, LC_ALL: "C.UTF-8" } });
  const tree = join(hud.root, "tree");
  const long = `${"folder".repeat(15)}/${"name".repeat(20)}`;
  for (let n = 0; n < 300; n++) hud.put(`tree/regions/${n}.bin`, Buffer.alloc(n * 7, 0xf0 + (n % 9)));
  for (const name of [long, "Größe İ.txt", "back\\slash\ttab"]) hud.put(`tree/${name}`, "é\n".repeat(9000));
  tar("-cf", file("ustar"), "--format=ustar", "-C", tree, ".");
  hud.put(`tree/${long}${"longer".repeat(20)}`, "long");
  symlinkSync(long, join(tree, "link"));
  simulate("tar", tree, file("dotnet"));
  for (const byte of [0xfe, 0xff])
    writeFileSync(Buffer.concat([Buffer.from(`${tree}/raw`), Buffer.of(byte)]), String(byte));
  hud.put(`tree/new\nline é`, "");
  truncateSync(hud.put("tree/holes", "x"), 1 << 20);
  for (const format of ["gnu", "posix"]) tar("-cSf", file(format), `--format=${format}`, "-C", tree, ".");
  for (const format of ["GNU_FORMAT", "PAX_FORMAT"]) {
    python(PACK, file(format), tree, format);
    python(HUGE, file(`huge-${format}`), format);
  }

  await t.test("listings agree with GNU tar's", async () => {
    const all = readdirSync(join(hud.root, "snapshots"));
    assert.equal(all.length, 8);
    for (const snapshot_name of all) {
      const listed: string[] = [];
      let cursor: string | undefined;
      do {
        const page: Page = await ai.gets<Page>(
          "inspect_core_snapshot",
          { snapshot_name, cursor },
          { state: "complete" },
        );
        listed.push(...page.matches.map((it) => `${it.path}\n`));
        cursor = page.nextCursor;
      } while (cursor);
      assert.equal(
        listed.join(""),
        tar("--warning=none", "-tf", join(hud.root, "snapshots", snapshot_name)),
        snapshot_name,
      );
    }
  });

  await t.test("finding and reading", async () => {
    const terms = { include_terms: ["REGIONS/29", " .bin"], exclude_terms: ["299", ""], limit: 3 };
    await ai.gets("find_core_snapshot_paths", of("gnu", terms), { total: 10, nextCursor: "3" });
    await ai.gets("find_core_snapshot_paths", of("posix", { include_terms: ["GRÖße"] }), { total: 1 });
    await ai.fails("find_core_snapshot_paths", of("gnu", { include_terms: [" "] }), /blank/);
    const read = (name: string, args: object, expected: object) =>
      ai.gets("read_core_snapshot_member", of(name, args), expected);
    let [text, offset]: [string, unknown] = ["", 0];
    while (offset !== undefined) {
      const part = await read("dotnet", { path: long, offset }, { content_encoding: "utf-8", incomplete: undefined });
      [text, offset] = [text + part.content, part.next_offset];
    }
    assert.equal(text, "é\n".repeat(9000));
    await read(
      "gnu",
      { path: "./regions/297.bin" },
      { content: "f0".repeat(256), next_offset: 256, likely_text: false },
    );
    await read("posix", { path: "./raw\\376" }, { content: "254" });
    for (const format of ["GNU", "PAX"])
      await read(
        `huge-${format}_FORMAT`,
        { path: "huge", offset: 9 * 2 ** 30 - 3, encoding: "hex" },
        { content: "656e64", truncated: false },
      );
    await ai.fails("read_core_snapshot_member", of("gnu", { path: "./link" }), /type is "link"/);
    await ai.fails("read_core_snapshot_member", of("posix", { path: "./holes" }), /type is "sparse"/);

    hud.put("tree/regions/1.bin", "second");
    tar("-rf", file("gnu"), "-C", tree, "./regions/1.bin");
    await read("gnu", { path: "./regions/1.bin" }, { content: "second" });
    await ai.gets("inspect_core_snapshot", of("gnu", { path_prefix: "./regions/1." }), {
      duplicates: 1,
      matches: [{ size: 6 }],
    });
  });

  await t.test("an index outlives the hub, and a damaged one is made again", async () => {
    const cache = join(hud.home, "cache/exile");
    for (const damage of [false, true]) {
      hud.run("hub", "stop");
      await ai.gets("list_core_snapshots", {}, { snapshots: Array(8).fill({ index_cached: true }) });
      for (const name of damage ? readdirSync(cache) : [])
        writeFileSync(
          join(cache, name),
          readFileSync(join(cache, name), "latin1").replaceAll("regions", "regionz"),
          "latin1",
        );
      await ai.gets("find_core_snapshot_paths", of("ustar", { include_terms: ["regions"] }), { total: 301 });
    }
  });

  await t.test("what is wrong with an archive is named", async () => {
    tar("-cf", file("two"), "--format=ustar", "-C", tree, "regions/200.bin", "regions/2.bin");
    const whole = readFileSync(file("two"));
    const changed = (at: number, bytes: Buffer) =>
      Buffer.concat([whole.subarray(0, at), bytes, whole.subarray(at + bytes.length)]);
    for (const [bytes, age, state, entry_count] of [
      [whole.subarray(0, 1000), 0, "being_written", 1],
      [Buffer.concat([whole, Buffer.alloc(2 << 20)]), 0, "being_written", 2],
      [Buffer.concat([whole, Buffer.alloc(2 << 20)]), 60, "complete", 2],
      [whole.subarray(0, 2048), 60, "cut_off", 1],
      [whole.subarray(0, 2100), 60, "cut_off", 1],
      [whole.subarray(0, 0), 60, "cut_off", 0],
      [changed(2050, Buffer.from("!")), 60, "corrupt", 1],
      [changed(2048, Buffer.alloc(512)), 60, "corrupt", 1],
      [whole.subarray(0, 1000), 60, "cut_off", 1],
    ] as const) {
      hud.put("snapshots/bad.exapisnap", bytes, age);
      await ai.gets("inspect_core_snapshot", of("bad"), { state, entry_count });
    }
    await ai.fails("read_core_snapshot_member", of("bad", { path: "regions/200.bin", offset: 900 }), /cut off/);
    for (const [bytes, cause] of [
      [gzipSync(whole), /compressed with gzip/],
      ["plain text\n".repeat(99), /not a TAR/],
    ] as const) {
      hud.put("snapshots/bad.exapisnap", bytes);
      await ai.fails("inspect_core_snapshot", of("bad"), cause);
    }
    symlinkSync(hud.put("outside.exapisnap", whole), file("linked"));
    for (const name of ["linked", "../outside", join(hud.root, "outside")])
      await ai.fails("inspect_core_snapshot", of(name), /folder has no/);
  });
});
