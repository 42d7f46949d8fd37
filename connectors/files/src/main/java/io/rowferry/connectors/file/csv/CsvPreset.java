package io.rowferry.connectors.file.csv;

/** The values of the parameter {@code format}, as ReplicaDB names them. */
enum CsvPreset {
  DEFAULT(',', "\"", "", "\r\n", ""),
  EXCEL(',', "\"", "", "\r\n", ""),
  INFORMIX_UNLOAD('|', "\"", "\\", "\n", ""),
  INFORMIX_UNLOAD_CSV(',', "\"", "", "\n", ""),
  MONGODB_CSV(',', "\"", "", "\r\n", ""),
  MONGODB_TSV('\t', "\"", "", "\r\n", ""),
  /** ReplicaDB's manual uses these names for the two presets above. */
  MONGO_CSV(',', "\"", "", "\r\n", ""),
  MONGO_TSV('\t', "\"", "", "\r\n", ""),
  MYSQL('\t', "", "\\", "\n", "\\N"),
  ORACLE(',', "\"", "\\", "\n", "\\N"),
  POSTGRESQL_CSV(',', "\"", "", "\n", ""),
  POSTGRESQL_TEXT('\t', "", "\\", "\n", "\\N"),
  RFC4180(',', "\"", "", "\r\n", ""),
  TDF('\t', "\"", "", "\r\n", "");

  final char delimiter;
  final String quote;
  final String escape;
  final String lineEnd;
  final String nullText;

  CsvPreset(char delimiter, String quote, String escape, String lineEnd, String nullText) {
    this.delimiter = delimiter;
    this.quote = quote;
    this.escape = escape;
    this.lineEnd = lineEnd;
    this.nullText = nullText;
  }

  CsvDialect.Quoting quoting() {
    return this == POSTGRESQL_CSV ? CsvDialect.Quoting.ALL_NON_NULL : CsvDialect.Quoting.MINIMAL;
  }

  boolean ignoresSurroundingSpaces() {
    return this == TDF || this == ORACLE;
  }
}
