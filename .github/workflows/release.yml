name: release

on:
  push:
    tags: ["*"]

permissions:
  contents: read

env:
  MAVEN_ARGS: --batch-mode --no-transfer-progress

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Refuse a tag that is not the pom's version
        run: |
          version=$(sed -n 's|^  <version>\(.*\)</version>$|\1|p' pom.xml)
          if [ "${GITHUB_REF_NAME#v}" != "$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but pom.xml has $version. Tag v$version, or change the pom."
            exit 1
          fi
      - name: Test, and build the universal archive
        run: mvn verify -Pfull
      - name: Build and check the platforms' archives
        run: |
          for platform in linux-amd64 linux-arm64 macos-amd64 macos-arm64 windows-amd64; do
            mvn package -DskipTests -P"$platform"
            .ci/archive-size target/sfmirror-*-"$platform".zip
          done
          .ci/install-lines target/sfmirror-*-linux-amd64.zip
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: target/sfmirror-*.zip
          compression-level: 0
          if-no-files-found: error

  # A job of its own, so that the build and its dependencies never have a token that can write.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archives
      - name: Build the image, and run the demo in it
        run: |
          unzip -q sfmirror-*-linux-amd64.zip
          docker build -t sfmirror -f sfmirror/sample-config/deploy/Dockerfile sfmirror/lib
          docker run --rm sfmirror demo
      - name: Publish the image and the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker tag sfmirror "$image"
          docker push "$image"
          sha256sum sfmirror-*.zip >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" sfmirror-*.zip SHA256SUMS --verify-tag \
            --notes "The image is $image. Before you upgrade, read docs/changelog.md."
