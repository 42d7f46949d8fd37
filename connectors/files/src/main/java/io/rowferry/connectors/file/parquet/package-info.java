/** Parquet files, by parquet-java and with no class of Hadoop's. */
@NullMarked
package io.rowferry.connectors.file.parquet;

import org.jspecify.annotations.NullMarked;
