package io.rowferry.manual;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands that a newcomer meets first, and checks what the pages refer to. */
class ManualTest {
  private static final Pattern LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]+))?\\)");

  @TempDir Path folder;

  @Test
  void theTutorialWorks() throws Exception {
    new Shell(folder).follow(Page.read("docs/tutorial.md"));

    assertThat(Rows.of(sqlite("copy.sqlite"), "SELECT id, city, total FROM orders ORDER BY id"))
        .containsExactly("1|Zürich|19.9", "2|東京|8", "3|null|0.1");
  }

  /** Leaves out the command that runs this test, and supplies the server that the README names. */
  @Test
  void theReadmesCommandsWork() throws Exception {
    Database shop = TestServers.postgres().createDatabase();
    shop.execute("CREATE TABLE orders(id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2)");
    Files.createSymbolicLink(
        folder.resolve("rowferry"), Product.HOME.toAbsolutePath().resolve("bin/rowferry"));
    String readme =
        Page.read("README.md")
            .text()
            .replaceAll("(?m)^mvn verify.*", "")
            .replaceAll("(?m)^\\./rowferry demo.*", "./rowferry demo > demo.txt")
            .replace(
                "jdbc:postgresql://db/shop --source-user app",
                shop.url() + " --source-user " + shop.user());

    new Shell(folder).export("SHOP_PASSWORD", shop.password()).follow(new Page(readme));

    assertThat(folder.resolve("demo.txt")).content().contains("200,000 rows");
    assertThat(Rows.of(sqlite("shop.sqlite"), "SELECT id FROM orders ORDER BY id"))
        .containsExactly("1", "2");
  }

  @Test
  void everyLinkLeadsToAPageAndAHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
          broken.add(page + " " + link.group());
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void everyClassThatTheContributorsPagesNameExists() throws IOException {
    Set<String> classes;
    try (Stream<Path> files = Files.walk(Page.ROOT)) {
      classes =
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> name.endsWith(".java"))
              .map(name -> name.replace(".java", ""))
              .collect(toSet());
    }
    List<String> named = new ArrayList<>();
    for (Path page : pages()) {
      if (page.endsWith("architecture.md") || page.getParent().endsWith("contributing")) {
        Pattern.compile("`((?:[A-Z][a-z0-9]+)+)`")
            .matcher(Files.readString(page))
            .results()
            .forEach(name -> named.add(name.group(1)));
      }
    }
    assertThat(named).isNotEmpty();
    assertThat(named.stream().filter(name -> !classes.contains(name))).isEmpty();
  }

  private Database sqlite(String file) {
    return new Database(file, "jdbc:sqlite:" + folder.resolve(file), "", "");
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(Page.ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of("README.md", "CHANGELOG.md").map(Page.ROOT::resolve), docs)
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(heading -> heading.replaceFirst("#+ ", "").toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
