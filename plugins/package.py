"""Makes the plugin's release zip, and the manifest of a custom repository that offers it.

Build first: dotnet build -c Release plugins/Gamewarden.Plugin
"""

import argparse
import json
import time
import xml.etree.ElementTree as xml
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
ASSEMBLIES = ["Gamewarden.dll", "Gamewarden.Core.dll"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="gamewarden.exe, built for Windows")
    parser.add_argument("--url", required=True, help="where the zip will be downloaded from")
    parser.add_argument(
        "--built", type=Path, default=HERE / "Gamewarden.Plugin/bin/Release", help="the assemblies' folder"
    )
    parser.add_argument("--out", type=Path, default=HERE.parent / "target/dalamud")
    given = parser.parse_args()

    files = {name: given.built / name for name in ASSEMBLIES} | {"gamewarden.exe": given.binary}
    if missing := [str(path) for path in files.values() if not path.is_file()]:
        parser.error(f"build these first: {', '.join(missing)}")
    manifest = json.loads((HERE / "Gamewarden.Plugin/Gamewarden.json").read_bytes())
    manifest["AssemblyVersion"] = xml.parse(HERE / "Directory.Build.props").findtext(".//Version")

    given.out.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(given.out / "Gamewarden.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in (files | {"LICENSE": HERE.parent / "LICENSE"}).items():
            archive.write(path, name)
        archive.writestr("Gamewarden.json", json.dumps(manifest, indent=2))
    offer = manifest | {
        "DownloadLinkInstall": given.url,
        "DownloadLinkUpdate": given.url,
        "LastUpdate": int(time.time()),
    }
    (given.out / "repo.json").write_text(json.dumps([offer], indent=2) + "\n")
    print(f"Wrote Gamewarden.zip and repo.json in {given.out}")


if __name__ == "__main__":
    main()
