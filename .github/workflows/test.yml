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

  sqlserver:
    # The oldest supported release and a recent one, through Testcontainers.
    runs-on: ubuntu-22.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        release: ["2017", "2022"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
          cache: maven
      - run: mvn verify -Psqlserver -Dsfmirror.databases=sqlserver -Dsfmirror.sqlserver=mcr.microsoft.com/mssql/server:${{ matrix.release }}-latest
        env:
          MAVEN_ARGS: --batch-mode --no-transfer-progress
