package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.servers.S3Server;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.TestStore;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A new bucket on the test server, which is read with a plain S3 client. */
public final class TestBucket {
  private static final AwsBasicCredentials KEYS =
      AwsBasicCredentials.create(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
  private static S3Client shared;

  public final S3Server server = TestServers.s3();
  public final String name = "b" + UUID.randomUUID();
  public final S3Client client = client(server);

  public TestBucket() {
    client.createBucket(create -> create.bucket(name));
  }

  public String url(String path) {
    return "s3://" + server.address() + "/" + name + "/" + path;
  }

  /** Returns the server's parameters, with these names and values as overrides. */
  public Map<String, String> parameters(String... more) {
    Map<String, String> all = new HashMap<>(server.parameters());
    for (int at = 0; at < more.length; at += 2) {
      all.put(more[at], more[at + 1]);
    }
    return all;
  }

  public TestStore at(String path, Map<String, String> parameters) {
    return new TestStore() {
      @Override
      public Map<String, Object> endpoint() {
        return Map.of("connect", url(path), "parameters", parameters);
      }

      @Override
      public List<String> leftovers() {
        return keys().stream().filter(key -> key.contains(".rowferry/")).toList();
      }
    };
  }

  public TestStore at(String path, String... parameters) {
    return at(path, parameters(parameters));
  }

  public void put(String key, String text) {
    client.putObject(put -> put.bucket(name).key(key), RequestBody.fromString(text));
  }

  public byte[] bytes(String key) {
    return client.getObjectAsBytes(get -> get.bucket(name).key(key)).asByteArray();
  }

  public String text(String key) {
    return new String(bytes(key), UTF_8);
  }

  public List<String> keys() {
    return client.listObjectsV2Paginator(list -> list.bucket(name)).contents().stream()
        .map(S3Object::key)
        .toList();
  }

  public List<MultipartUpload> uploads(String key) {
    return client.listMultipartUploads(list -> list.bucket(name).prefix(key)).uploads();
  }

  /** The parameters of a temporary session that may do only these actions. */
  public Map<String, String> session(String... actions) throws IOException, InterruptedException {
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [
          {"Effect": "Allow", "Action": ["%s"], "Resource": ["arn:aws:s3:::%s*"]}]}"""
            .formatted(String.join("\", \"", actions), name);
    String form = "Action=AssumeRole&Version=2011-06-15&Policy=" + URLEncoder.encode(policy, UTF_8);
    URI address = URI.create("http://" + server.address() + "/");
    SdkHttpRequest signed =
        AwsV4HttpSigner.create()
            .sign(
                sign ->
                    sign.identity(KEYS)
                        .request(
                            SdkHttpRequest.builder()
                                .method(SdkHttpMethod.POST)
                                .uri(address)
                                .putHeader("Content-Type", "application/x-www-form-urlencoded")
                                .build())
                        .payload(ContentStreamProvider.fromUtf8String(form))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sts")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, S3Server.REGION))
            .request();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(address)
            .version(HttpClient.Version.HTTP_1_1)
            .POST(HttpRequest.BodyPublishers.ofString(form));
    signed.forEachHeader(
        (header, values) -> {
          if (!header.equalsIgnoreCase("Host")) {
            request.header(header, values.get(0));
          }
        });
    String answer =
        HttpClient.newHttpClient()
            .send(request.build(), HttpResponse.BodyHandlers.ofString())
            .body();
    return parameters(
        "accessKey", element(answer, "AccessKeyId"),
        "secretKey", element(answer, "SecretAccessKey"),
        "sessionToken", element(answer, "SessionToken"));
  }

  private static String element(String xml, String name) {
    return xml.substring(
        xml.indexOf("<" + name + ">") + name.length() + 2, xml.indexOf("</" + name));
  }

  private static synchronized S3Client client(S3Server server) {
    if (shared == null) {
      shared =
          S3Client.builder()
              .endpointOverride(URI.create("http://" + server.address()))
              .forcePathStyle(true)
              .region(Region.of(S3Server.REGION))
              .credentialsProvider(StaticCredentialsProvider.create(KEYS))
              .build();
    }
    return shared;
  }
}
