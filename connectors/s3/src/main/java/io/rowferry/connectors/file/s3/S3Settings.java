package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileParameters;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an S3 URL and its parameters say.
 *
 * @param path within the bucket
 * @param sessionToken empty if there is none
 */
record S3Settings(
    URI endpoint,
    String bucket,
    String path,
    String region,
    String accessKey,
    String secretKey,
    String sessionToken) {

  static final Set<String> PARAMETERS =
      Set.of(
          "accessKey",
          "secretKey",
          "sessionToken",
          "region",
          "secure-connection",
          "keyFileName",
          RowObjects.IS_OBJECT,
          RowObjects.KEY,
          RowObjects.CONTENT);

  static final String FORM =
      "An S3 URL is s3://endpoint[:port]/bucket[/path], where the host is the endpoint and not the"
          + " bucket, as in s3://s3.eu-west-1.amazonaws.com/bucket/orders.csv.";

  private static final Pattern URL =
      Pattern.compile(
          "(?s)s3://(?<server>(?:[a-zA-Z0-9.-]+|\\[[0-9a-fA-F:]+])(?::\\d{1,5})?)"
              + "/(?<bucket>[\\w.-]+)(?:/(?<path>.*))?");
  private static final Pattern REGION_IN_HOST =
      Pattern.compile("^s3(?:[.-]\\w+)*?[.-]([a-z]{2}(?:-[a-z]+)+-\\d+)\\.");

  static S3Settings of(StoreAddress address) {
    Matcher url = URL.matcher(address.url());
    if (!url.matches()) {
      throw StoreException.permanent(FORM);
    }
    if (PARAMETERS.stream()
        .anyMatch(name -> address.url().matches("(?s).*[?&]" + Pattern.quote(name) + "=.*"))) {
      throw StoreException.permanent(
          "An S3 URL holds no parameters. Give them with --source-parameter or --sink-parameter.");
    }
    FileParameters parameters = new FileParameters(address.parameters());
    String server = url.group("server").toLowerCase(Locale.ROOT);
    String scheme = parameters.flag("secure-connection").orElse(true) ? "https://" : "http://";
    Matcher inHost = REGION_IN_HOST.matcher(server);
    String region =
        parameters
            .text("region")
            .map(String::strip)
            .orElse(inHost.find() ? inHost.group(1) : "us-east-1");
    if (!region.matches("[a-zA-Z0-9-]+")) {
      throw parameters.wrong("region", "a name such as eu-west-1");
    }
    return new S3Settings(
        endpoint(scheme + server),
        url.group("bucket"),
        path(
            url.group("path"),
            RowObjects.of(parameters).isPresent() ? "" : parameters.text("keyFileName").orElse("")),
        region,
        key(parameters, "accessKey", address.user()),
        key(parameters, "secretKey", address.password()),
        parameters.text("sessionToken").orElse("").strip());
  }

  /** The key of a name in a folder. */
  static String below(String folder, String name) {
    return folder.isEmpty() || folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  @Override
  public String toString() {
    return "s3://" + endpoint.getAuthority() + "/" + bucket;
  }

  private static URI endpoint(String text) {
    try {
      URI endpoint = new URI(text).parseServerAuthority();
      if (endpoint.getPort() > 65_535) {
        throw StoreException.permanent(FORM);
      }
      return endpoint;
    } catch (URISyntaxException e) {
      throw StoreException.permanent(FORM);
    }
  }

  /** A plus, and a percent sign that escapes nothing, stand for themselves. */
  private static String path(@Nullable String written, String fileName) {
    String path =
        written == null
            ? ""
            : URLDecoder.decode(
                written.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    return fileName.isEmpty() ? path : below(path, fileName);
  }

  private static String key(FileParameters parameters, String name, @Nullable String other) {
    String key = parameters.text(name).orElse(other == null ? "" : other).strip();
    if (key.isEmpty()) {
      throw StoreException.permanent("S3 needs the parameter " + name + ".");
    }
    return key;
  }
}
