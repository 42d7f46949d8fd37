/** The connector for Microsoft SQL Server and Azure SQL, using mssql-jdbc. */
@NullMarked
package io.rowferry.connectors.sqlserver;

import org.jspecify.annotations.NullMarked;
