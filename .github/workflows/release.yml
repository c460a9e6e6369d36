name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --release --locked --target "$TARGET"
      - name: Try it
        run: |
          program="target/$TARGET/release/daybook"
          test "$("$program" --version)" = "daybook ${GITHUB_REF_NAME#v}"
          "$program" demo
      - name: Pack
        run: |
          name="daybook-$GITHUB_REF_NAME-$TARGET"
          program="target/$TARGET/release/daybook"
          server="$program-server"
          if [ "$RUNNER_OS" = Windows ]; then program="$program.exe" server="$server.exe"; fi
          mkdir -p "$name/completions" dist
          cp -R "$program" "$server" README.md LICENSE-APACHE LICENSE-MIT docs "$name"
          cp host/serve/viewer/vendor/LICENSE "$name/LICENSE-PREACT"
          "$program" man "$name/man"
          for shell in bash zsh fish powershell; do
            "$program" completions "$shell" >"$name/completions/daybook.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar -czf "dist/$name.tar.gz" "$name"; fi
      - name: Write the bill of materials
        run: |
          name="daybook-$GITHUB_REF_NAME-$TARGET.cdx"
          cargo +1.95 install --locked cargo-cyclonedx@0.5.10
          cargo +1.95 cyclonedx --format json --target "$TARGET" --override-filename "$name"
          mv "$name.json" dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum daybook-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes daybook-* SHA256SUMS
