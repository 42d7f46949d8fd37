package io.rowferry.workflows.migration;

import com.fasterxml.jackson.databind.ObjectMapper;

/** The files in which a report is given to the user. */
public enum ReportFile {
  HTML("report.html", "text/html"),
  JSON("report.json", "application/json"),
  MANUAL_SQL("manual.sql", "text/plain");

  private final String fileName;
  private final String mediaType;

  ReportFile(String fileName, String mediaType) {
    this.fileName = fileName;
    this.mediaType = mediaType;
  }

  public String fileName() {
    return fileName;
  }

  public String mediaType() {
    return mediaType;
  }

  public String render(MigrationReport report) {
    return switch (this) {
      case HTML -> HtmlReport.render(report);
      case JSON -> new ObjectMapper().valueToTree(report).toPrettyString() + "\n";
      case MANUAL_SQL -> ManualSql.render(report);
    };
  }
}
