/** Storage for files in S3 and in S3-compatible servers. */
@NullMarked
package io.rowferry.connectors.file.s3;

import org.jspecify.annotations.NullMarked;
