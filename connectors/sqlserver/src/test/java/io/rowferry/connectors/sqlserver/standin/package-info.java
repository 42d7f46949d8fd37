/**
 * A stand-in for SQL Server: H2 in its MSSQLServer mode, behind enough of the TDS protocol for
 * Microsoft's own driver. It adds what H2 lacks, as the manual describes it. So it shows that the
 * connector, the driver and that reading of the manual agree, and nothing of a real server's locks,
 * plans or permissions.
 */
package io.rowferry.connectors.sqlserver.standin;
