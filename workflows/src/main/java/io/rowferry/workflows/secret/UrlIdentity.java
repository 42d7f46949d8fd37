package io.rowferry.workflows.secret;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Identifies a store by its URL, in a way that survives a change of password.
 *
 * <p>Digests of this text name jobs, watermarks and ledgers that users have stored, so it must
 * never change. It may still hold a password: compare it or digest it, but show {@link StoreUrl}.
 */
public final class UrlIdentity {
  /** The bounds keep the time linear. */
  private static final String SECRET =
      "(?:pass(?:word|wd|phrase|code)\\d?|pwd|secret\\w{0,64}+|token|credentials?|authMechanismProperties"
          + "|(?:access|api|client|keystore|pvt)[._]?key|private[._]?key\\w{0,64}+)";

  private static final String NAME = "[\\w.]{0,128}" + SECRET;

  private static final List<Pattern> PASSWORDS =
      List.of(
          Pattern.compile("(?i)[?&]" + NAME + "=([^&]+)"),
          Pattern.compile(
              "(?is);\\s*+" + NAME + "\\s*+=\\s*(\\{(?:\\$\\{\\w+}|[^}]|}})*+}?|[^;]+)"),
          Pattern.compile("(?i)^jdbc:[^;?=]*[:/]" + NAME + "=([^;]+)"),
          Pattern.compile("(?i)[(,]password\\d?=([^,)]+)"),
          Pattern.compile("//[^/:@?;]*:(?!\\d+;\\s*\\w+\\s*=)([^/?]+)@"),
          Pattern.compile("(?i)^jdbc:oracle:\\w+:[^/@]+/(.+)@"));

  private UrlIdentity() {}

  /** Keeps the settings after the question mark, since some of them may name a database. */
  public static String withSettings(String url) {
    String result = url;
    for (Pattern pattern : PASSWORDS) {
      String text = result;
      result =
          pattern
              .matcher(text)
              .replaceAll(
                  match ->
                      Matcher.quoteReplacement(
                          text.substring(match.start(), match.start(1))
                              + "***"
                              + text.substring(match.end(1), match.end())));
    }
    return result;
  }

  public static String of(String url) {
    return withSettings(url).replaceFirst("^jdbc:", "").replaceFirst("[?].*", "");
  }
}
