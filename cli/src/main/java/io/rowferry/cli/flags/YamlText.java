package io.rowferry.cli.flags;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.command.CommandFailure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.DuplicateKeyException;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Parses YAML with every value as text. YAML's usual type inference would read the password 0123 as
 * 83, and the table "no" as false.
 */
final class YamlText {
  /** Aliases can make a small file expand without limit. */
  private static final int MAX_VALUES = 200_000;

  private static final int MAX_DEPTH = 20;

  private final String file;
  private int values;

  private YamlText(String file) {
    this.file = file;
  }

  static JsonNode parse(String text, String file) {
    LoaderOptions options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    options.setMaxAliasesForCollections(10_000);
    DumperOptions unused = new DumperOptions();
    Yaml yaml =
        new Yaml(
            new SafeConstructor(options),
            new Representer(unused),
            unused,
            options,
            new TextOnlyResolver());
    try {
      return new YamlText(file).tree(yaml.load(text), 0);
    } catch (MarkedYAMLException e) {
      Mark at = e.getProblemMark();
      String problem =
          file + (e instanceof DuplicateKeyException ? " repeats a field" : " is not valid YAML");
      if (e.getProblem().contains("TAB")) {
        problem = file + " must be indented with spaces, but has a tab";
      }
      throw at == null
          ? new CommandFailure(problem + ".")
          : JobFile.failureAt(problem, text, at.getLine() + 1, at.getColumn() + 1);
    } catch (YAMLException | IllegalArgumentException e) {
      throw new CommandFailure(file + " is not valid YAML.");
    }
  }

  private JsonNode tree(@Nullable Object value, int depth) {
    if (++values > MAX_VALUES || depth > MAX_DEPTH) {
      throw new CommandFailure(file + " has too many values, or values nested too deeply.");
    }
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value instanceof Map<?, ?> map) {
      ObjectNode object = nodes.objectNode();
      map.forEach(
          (key, item) ->
              object.set(key instanceof String name ? name : "?", tree(item, depth + 1)));
      return object;
    }
    if (value instanceof List<?> list) {
      return nodes.arrayNode().addAll(list.stream().map(item -> tree(item, depth + 1)).toList());
    }
    return value == null ? nodes.nullNode() : nodes.textNode(value.toString());
  }

  private static final class TextOnlyResolver extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }
}
