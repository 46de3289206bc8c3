"""Makes a release's archives, installers, npm packages, MCPB folders and server.json from built binaries."""

import argparse
import hashlib
import json
import shutil
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
LICENCE = HERE.parent / "LICENSE"
DESCRIPTION = "Connects AI assistants to Foundry VTT, FINAL FANTASY XIV and ExileAPI plugin development."
SETTINGS = {
    "FOUNDRY_URL": "Foundry's address",
    "FOUNDRY_USERNAME": "The Foundry user",
    "FOUNDRY_PASSWORD": "That user's password",
    "EXILEAPI_ROOT": "The folder of ExileAPI",
}
SERVE = ["serve", "mcp"]


def folder_of(path: Path, *files: Path) -> Path:
    path.mkdir(parents=True)
    for file in (*files, LICENCE):
        shutil.copy(file, path)
    return path


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def mcpb_manifest(about: dict[str, str], binary: str, system: str) -> object:
    variables = {name: f"${{user_config.{name.lower()}}}" for name in SETTINGS}
    variables["FOUNDRY_WRITE_ENABLED"] = "${user_config.writes}"
    writes = {
        "type": "boolean",
        "title": "Allow changes in Foundry",
        "description": "Without asking.",
        "default": False,
    }
    return about | {
        "manifest_version": "0.3",
        "name": "gamewarden",
        "author": {"name": "The Gamewarden contributors"},
        "server": {
            "type": "binary",
            "entry_point": binary,
            "mcp_config": {"command": f"${{__dirname}}/{binary}", "args": SERVE, "env": variables},
        },
        "compatibility": {"platforms": [system]},
        "user_config": {"writes": writes}
        | {
            name.lower(): {
                "type": "string",
                "title": title,
                "description": "Optional.",
                "default": "",
                "sensitive": "PASSWORD" in name,
            }
            for name, title in SETTINGS.items()
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binaries", type=Path, required=True, help="has a folder for each platform, such as win32-x64"
    )
    parser.add_argument("--repository", required=True, help="OWNER/NAME on GitHub")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    given = parser.parse_args()
    binaries = sorted(given.binaries.glob("*-*/gamewarden*"))
    if not binaries or given.out.exists():
        parser.error("--binaries must hold PLATFORM/gamewarden, and --out must not exist yet")
    version = tomllib.loads((HERE.parent / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    home = f"https://github.com/{given.repository}"
    about = {"version": version, "description": DESCRIPTION, "license": "MIT", "homepage": home}

    assets = folder_of(given.out / "assets")
    for binary in binaries:
        # A workflow's artifacts lose their modes.
        binary.chmod(0o755)
        platform = binary.parent.name
        (system, processor), name = platform.split("-"), f"gamewarden-{platform}"
        package = folder_of(given.out / "npm" / name, binary)
        archive = Path(shutil.make_archive(str(assets / name), "zip" if system == "win32" else "gztar", package))
        Path(f"{archive}.sha256").write_text(hashlib.sha256(archive.read_bytes()).hexdigest())
        write_json(package / "package.json", about | {"name": name, "os": [system], "cpu": [processor]})
        bundle = folder_of(given.out / "mcpb" / name, binary)
        write_json(bundle / "manifest.json", mcpb_manifest(about, binary.name, system))
    for installer in ("install.sh", "install.ps1"):
        text = (HERE / installer).read_text()
        (assets / installer).write_text(text.replace("@DOWNLOADS@", f"{home}/releases/download/v{version}"))

    server_name = f"io.github.{given.repository}"
    launcher = folder_of(given.out / "launcher", HERE / "launcher.js", HERE.parent / "README.md")
    platforms = {f"gamewarden-{binary.parent.name}": version for binary in binaries}
    own = {"name": "gamewarden", "mcpName": server_name, "bin": "launcher.js", "optionalDependencies": platforms}
    write_json(launcher / "package.json", about | own | {"engines": {"node": ">=26"}})
    npm = {
        "registryType": "npm",
        "identifier": "gamewarden",
        "version": version,
        "transport": {"type": "stdio"},
        "packageArguments": [{"type": "positional", "value": word} for word in SERVE],
        "environmentVariables": [
            {"name": name, "description": title, "isSecret": "PASSWORD" in name} for name, title in SETTINGS.items()
        ],
    }
    schema = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
    write_json(
        assets / "server.json",
        {"$schema": schema, "name": server_name, "description": DESCRIPTION, "version": version, "packages": [npm]},
    )


if __name__ == "__main__":
    main()
