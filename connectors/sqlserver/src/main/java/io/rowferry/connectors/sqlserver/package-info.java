/** Microsoft SQL Server and Azure SQL, through mssql-jdbc. */
@NullMarked
package io.rowferry.connectors.sqlserver;

import org.jspecify.annotations.NullMarked;
