/** Objects in S3, or in a store that speaks its protocol, as files. */
@NullMarked
package io.rowferry.connectors.file.s3;

import org.jspecify.annotations.NullMarked;
