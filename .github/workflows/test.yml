name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    # The runner has Docker, so PostgreSQL, MariaDB and MySQL start through Testcontainers.
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - run: mvn verify -Pfull
        env:
          MAVEN_ARGS: --batch-mode --no-transfer-progress
