package io.rowferry.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The Markdown of one page of the manual, or of one section of it. */
record Page(String text) {
  static final Path ROOT = Path.of("..");

  private static final Pattern COMMANDS =
      Pattern.compile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?");

  /** A block of shell commands, and the output that the page shows right after it, if any. */
  record Step(String commands, String shownOutput) {}

  static Page read(String path) throws IOException {
    return new Page(Files.readString(ROOT.resolve(path)));
  }

  /** The text from this heading to the next one. */
  Page section(String heading) {
    List<String> sections =
        Pattern.compile("(?m)^#{2,} ")
            .splitAsStream(text)
            .filter(section -> section.startsWith(heading + "\n"))
            .toList();
    assertThat(sections).as(heading).hasSize(1);
    return new Page(sections.get(0));
  }

  List<Step> steps() {
    List<Step> steps =
        COMMANDS
            .matcher(text)
            .results()
            .map(block -> new Step(block.group(1), block.group(2) == null ? "" : block.group(2)))
            .toList();
    assertThat(steps).as(text).isNotEmpty();
    return steps;
  }

  /** The statements of the SQL blocks, which have one on each line. */
  List<String> sql() {
    List<String> statements =
        Pattern.compile("(?s)```sql\n(.*?)```")
            .matcher(text)
            .results()
            .flatMap(block -> block.group(1).lines())
            .toList();
    assertThat(statements).as(text).isNotEmpty();
    return statements;
  }
}
