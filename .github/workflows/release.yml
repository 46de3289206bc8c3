name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { platform: win32-x64, runner: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { platform: darwin-arm64, runner: macos-latest, target: aarch64-apple-darwin }
          - { platform: darwin-x64, runner: macos-latest, target: x86_64-apple-darwin }
          - { platform: linux-x64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - run: '"target/$TARGET/release/gamewarden" --demo foundry search dragon | grep "Cinder Dragon"'
        if: matrix.platform != 'darwin-x64'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: |
            target/${{ matrix.target }}/release/gamewarden
            target/${{ matrix.target }}/release/gamewarden.exe

  plugin:
    runs-on: windows-latest
    env:
      DALAMUD_HOME: ${{ github.workspace }}/target/dalamud-host
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-dotnet@v6
        with:
          dotnet-version: "10.0"
      - run: curl -fsSLO https://goatcorp.github.io/dalamud-distrib/latest.zip && 7z x latest.zip "-o$DALAMUD_HOME"
      - run: dotnet build -c Release plugins/Gamewarden.Plugin
      - uses: actions/upload-artifact@v7
        with:
          name: plugin
          path: plugins/Gamewarden.Plugin/bin/Release/*.dll

  publish:
    needs: [binary, plugin]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: built
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Package
        run: |
          python3 release/assets.py --binaries built --repository "$GITHUB_REPOSITORY" --out out
          test "v$(jq -r .version out/assets/server.json)" = "$GITHUB_REF_NAME"
          python3 plugins/package.py --binary built/win32-x64/gamewarden.exe --built built/plugin --out out/assets \
            --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME/Gamewarden.zip"
          for bundle in out/mcpb/*; do npx --yes @anthropic-ai/mcpb@2.1.2 pack "$bundle" "out/assets/${bundle##*/}.mcpb"; done
          for package in out/npm/* out/launcher; do npm pack "./$package" --pack-destination out/assets; done
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md out/assets/*
        env:
          GH_TOKEN: ${{ github.token }}
