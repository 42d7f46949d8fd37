# The two servers that the tests cannot install themselves. Both are for throwing away: the tests
# leave their users and databases behind. docs/reference/stores/oracle.md has the commands.
name: rowferry-test-databases

services:
  oracle:
    image: gvenzl/oracle-free:23-slim-faststart
    environment:
      ORACLE_PASSWORD: Rowferry_test1
    ports:
      - 127.0.0.1:1521:1521
    healthcheck:
      test: [CMD, healthcheck.sh]
      interval: 5s
      timeout: 10s
      retries: 60

  # Microsoft publishes mssql/server:2022-latest only in its own registry: put its full name into
  # SQLSERVER_IMAGE. Starting it accepts the licence of the Developer edition.
  sqlserver:
    image: ${SQLSERVER_IMAGE:-SQLSERVER_IMAGE-is-not-set}
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_SA_PASSWORD: Rowferry_test1
    ports:
      - 127.0.0.1:1433:1433
    healthcheck:
      test: [CMD-SHELL, '/opt/mssql-tools18/bin/sqlcmd -C -b -S 127.0.0.1 -U sa -P "$$MSSQL_SA_PASSWORD" -Q "SELECT 1"']
      interval: 5s
      timeout: 10s
      retries: 60
