package io.rowferry.deploy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands that the manual gives a newcomer, as they stand there. */
class ManualTest {
  @TempDir Path folder;

  @Test
  void theFirstCopyWorks() throws Exception {
    Product.Outcome outcome =
        run(
            commandsOf("docs/tutorial.md")
                + "rowferry --source-connect jdbc:sqlite:copy.sqlite --source-table orders --sink-connect file:result.csv");

    assertThat(outcome.out()).contains("id=2");
    assertThat(Files.readAllLines(folder.resolve("result.csv")))
        .containsExactly("id,city,total", "1,Zürich,19.9", "2,東京,8", "3,,0.1");
  }

  /**
   * All but the command that runs this test, and with a real server for the one that it imagines.
   */
  @Test
  void theReadmesCommandsWork() throws Exception {
    Database shop = TestServers.postgres().createDatabase();
    shop.execute("CREATE TABLE orders(id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2)");

    Product.Outcome outcome =
        run(
            "export SHOP_PASSWORD="
                + shop.password()
                + "\n"
                + commandsOf("README.md")
                    .replaceAll("(?m)^mvn verify.*", "")
                    .replace(
                        "jdbc:postgresql://db/shop --source-user app",
                        shop.url() + " --source-user " + shop.user()));

    assertThat(outcome.out()).contains("200,000 rows", "2 rows");
    assertThat(folder.resolve("shop.sqlite")).isNotEmptyFile();
  }

  @Test
  void everyLinkLeadsToAPageAndAHeading() throws IOException {
    try (Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      for (Path page :
          Stream.concat(Stream.of(Path.of("../README.md")), docs)
              .filter(file -> file.toString().endsWith(".md"))
              .toList()) {
        for (MatchResult link :
            Pattern.compile("]\\(([^):#]*)(?:#([^)]+))?\\)")
                .matcher(Files.readString(page))
                .results()
                .toList()) {
          Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
          assertThat(target).as(page + " " + link.group()).exists();
          if (link.group(2) != null) {
            assertThat(
                    Files.readAllLines(target).stream()
                        .filter(line -> line.startsWith("#"))
                        .map(
                            heading ->
                                heading
                                    .replaceFirst("#+ ", "")
                                    .toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .replace(' ', '-')))
                .as(page + " " + link.group())
                .contains(link.group(2));
          }
        }
      }
    }
  }

  private static String commandsOf(String page) throws IOException {
    return Pattern.compile("(?s)```sh\n(.*?)```")
        .matcher(Files.readString(Path.of("..", page)))
        .results()
        .map(block -> block.group(1))
        .collect(joining());
  }

  private Product.Outcome run(String script) throws Exception {
    ProcessBuilder shell = Product.command(folder.resolve("data")).directory(folder.toFile());
    Files.createSymbolicLink(folder.resolve("rowferry"), Path.of(shell.command().get(0)));
    shell.environment().merge("PATH", folder.toString(), (usual, own) -> own + ":" + usual);
    Product.Outcome outcome =
        Product.run(
            shell.command(
                "sh", "-e", Files.writeString(folder.resolve("page.sh"), script).toString()));
    assertThat(outcome.exitCode()).as(outcome.out() + outcome.err()).isZero();
    return outcome;
  }
}
