name: Oracle and SQL Server

on:
  workflow_dispatch:
  pull_request:
    paths: [connectors/**, activities/**, deploy/test-databases.compose.yaml]

permissions:
  contents: read

jobs:
  contract:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - service: oracle
            variable: ROWFERRY_TEST_ORACLE_URL
            url: jdbc:oracle:thin:sys/Rowferry_test1@//127.0.0.1:1521/FREEPDB1
          - service: sqlserver
            variable: ROWFERRY_TEST_SQLSERVER_URL
            url: jdbc:sqlserver://127.0.0.1:1433;user=sa;password=Rowferry_test1;trustServerCertificate=true
    env:
      COMPOSE_FILE: deploy/test-databases.compose.yaml
      # A repository variable: the full name of Microsoft's mssql/server:2022-latest.
      SQLSERVER_IMAGE: ${{ vars.SQLSERVER_IMAGE }}
    name: ${{ matrix.service }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      # The other ends of the copies. The runner's own MySQL may not write outside its folder.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: servers
          create-args: --channel conda-forge postgresql mysql-server
      - run: docker compose up --wait ${{ matrix.service }}
      - run: env '${{ matrix.variable }}=${{ matrix.url }}' mvn -B --no-transfer-progress -Dquick -pl connectors/${{ matrix.service }} -am test '-Dtest=io.rowferry.connectors.${{ matrix.service }}.*Test'
        shell: bash -el {0}
      - if: failure()
        run: docker compose logs --tail 200
