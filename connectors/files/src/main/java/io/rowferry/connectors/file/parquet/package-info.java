/** The Parquet format, built on parquet-java without any Hadoop classes. */
@NullMarked
package io.rowferry.connectors.file.parquet;

import org.jspecify.annotations.NullMarked;
