package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowferry.testkit.TestStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A local folder as a store. {@link #file} selects one file or a pattern in it. */
public record TestFolder(Path path, String name, Map<String, Object> settings)
    implements TestStore {
  public static TestFolder create() {
    return new TestFolder(
        Path.of("target", "folders", UUID.randomUUID().toString()).toAbsolutePath(), "", Map.of());
  }

  public TestFolder file(String fileName) {
    return new TestFolder(path, fileName, settings);
  }

  public TestFolder format(String format) {
    return with("fileFormat", format);
  }

  /** Sets format parameters, each written as {@code name=value}. */
  public TestFolder parameters(String... parameters) {
    Map<String, String> all = new HashMap<>();
    Stream.of(parameters).map(one -> one.split("=", 2)).forEach(one -> all.put(one[0], one[1]));
    return with("parameters", all);
  }

  public Path location() {
    return path.resolve(name);
  }

  public TestFolder write(String text) {
    return write(text.getBytes(UTF_8));
  }

  public TestFolder write(byte[] bytes) {
    try {
      Files.createDirectories(requireNonNull(location().getParent()));
      Files.write(location(), bytes);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] bytes() {
    try {
      return Files.readAllBytes(location());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String text() {
    return new String(bytes(), UTF_8);
  }

  /** Every file and folder below it, sorted. */
  public List<String> contents() {
    if (!Files.exists(path)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(path)) {
      return all.skip(1).map(one -> path.relativize(one).toString()).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Map<String, Object> endpoint() {
    Map<String, Object> endpoint = new HashMap<>(settings);
    endpoint.put("connect", "file://" + path + "/" + name);
    return endpoint;
  }

  @Override
  public List<String> leftovers() {
    return contents().stream().filter(one -> one.startsWith(".")).toList();
  }

  private TestFolder with(String field, Object value) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put(field, value);
    return new TestFolder(path, name, all);
  }
}
