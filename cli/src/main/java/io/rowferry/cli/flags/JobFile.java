package io.rowferry.cli.flags;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.command.CommandFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a job document. No message quotes the text, which may hold a password. */
final class JobFile {
  private static final int MAX_BYTES = 2 << 20;
  private static final char NO_BREAK_SPACE = '\u00A0';

  private JobFile() {}

  static ObjectNode read(String file) {
    String text = text(file, "job file");
    String name = file.toLowerCase(Locale.ROOT);
    boolean yaml = name.endsWith(".yaml") || name.endsWith(".yml");
    boolean json = name.endsWith(".json") || (!yaml && text.stripLeading().startsWith("{"));
    if ((json ? json(text, file) : YamlText.parse(text, file)) instanceof ObjectNode document) {
      return document;
    }
    throw new CommandFailure(file + " must hold one object, with a source and a sink.");
  }

  static JsonNode json(String text, String origin) {
    try {
      // Keep a number's exact digits, because it may be a watermark.
      return JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build()
          .readTree(text);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      boolean repeated = e.getOriginalMessage().startsWith("Duplicate");
      String problem = origin + (repeated ? " repeats a field" : " is not valid JSON");
      throw at == null
          ? new CommandFailure(problem + ".")
          : failureAt(problem, text, at.getLineNr(), at.getColumnNr());
    }
  }

  /** Names the line and column, and hints at the usual damage from pasting out of a web page. */
  static CommandFailure failureAt(String problem, String text, int line, int column) {
    String content = text.lines().skip(Math.max(0, line - 1)).findFirst().orElse("");
    String advice = "";
    if (content.startsWith("```")) {
      advice = ": remove the ``` lines";
    } else if (text.indexOf(NO_BREAK_SPACE) >= 0) {
      advice = ": it has no-break spaces; use plain ones";
    }
    return new CommandFailure(problem + " at line " + line + ", column " + column + advice + ".");
  }

  static String text(String file, String what) {
    try (InputStream input = Files.newInputStream(Path.of(file))) {
      byte[] bytes = input.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new CommandFailure(file + " is larger than 2 MB, the limit of a job document.");
      }
      StringWriter text = new StringWriter();
      try (Reader reader = new UnicodeReader(new ByteArrayInputStream(bytes))) {
        reader.transferTo(text);
      }
      return text.toString();
    } catch (NoSuchFileException | InvalidPathException e) {
      throw new CommandFailure("The " + what + " " + file + " does not exist.");
    } catch (CharacterCodingException e) {
      throw new CommandFailure(file + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new CommandFailure("The " + what + " " + file + " is a folder, or may not be read.");
    }
  }
}
