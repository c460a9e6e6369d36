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
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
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
          if [ "$RUNNER_OS" = Windows ]; then program="$program.exe"; fi
          mkdir -p "$name/completions" dist
          cp -R "$program" README.md LICENSE-APACHE LICENSE-MIT docs "$name"
          cp host/serve/viewer/vendor/LICENSE "$name/LICENSE-PREACT"
          "$program" man "$name/man"
          for shell in bash zsh fish powershell; do
            "$program" completions "$shell" >"$name/completions/daybook.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar -czf "dist/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum daybook-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes daybook-* SHA256SUMS
