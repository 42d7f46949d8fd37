package io.rowferry.connectors.file.s3;

import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * The S3 client for one bucket. It uses only the job's settings, never the credentials or profiles
 * of this host.
 */
final class Bucket implements AutoCloseable {
  private final S3Settings settings;
  private final S3Client client;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "s3");
            thread.setDaemon(true);
            return thread;
          });

  Bucket(S3Settings settings) {
    this.settings = settings;
    client =
        S3Client.builder()
            .endpointOverride(settings.endpoint())
            .forcePathStyle(true)
            .region(Region.of(settings.region()))
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    settings.sessionToken().isEmpty()
                        ? AwsBasicCredentials.create(settings.accessKey(), settings.secretKey())
                        : AwsSessionCredentials.create(
                            settings.accessKey(), settings.secretKey(), settings.sessionToken())))
            .defaultsMode(DefaultsMode.STANDARD)
            .dualstackEnabled(false)
            .fipsEnabled(false)
            // Many servers support neither the newer checksums nor chunked encoding, so each body
            // carries its MD5 instead.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(
                s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false))
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(Duration.ofSeconds(5))
                    .socketTimeout(Duration.ofMinutes(1)))
            .overrideConfiguration(
                more ->
                    more.defaultProfileFile(ProfileFile.aggregator().build())
                        // The socket timeout applies only to reads, so it does not end a blocked
                        // write.
                        .apiCallAttemptTimeout(Duration.ofMinutes(10)))
            .build();
  }

  String name() {
    return settings.bucket();
  }

  S3Settings settings() {
    return settings;
  }

  ExecutorService threads() {
    return threads;
  }

  /**
   * Sends a request about a key and classifies any failure. The SDK itself makes up to three
   * attempts.
   */
  <T> T call(String key, Function<S3Client, T> request) throws NoSuchFileException {
    return callUnless("", key, request).orElseThrow();
  }

  /** Like {@link #call}, but returns empty if S3 answers with the given error code. */
  <T> Optional<T> callUnless(String code, String key, Function<S3Client, T> request)
      throws NoSuchFileException {
    try {
      return Optional.of(request.apply(client));
    } catch (AwsServiceException response) {
      if (!code.isEmpty() && S3Errors.code(response).equals(code)) {
        return Optional.empty();
      }
      if (S3Errors.code(response).equals("NoSuchKey")) {
        throw new NoSuchFileException(key);
      }
      throw S3Errors.classifyResponse(response, settings, key);
    } catch (SdkException | UncheckedIOException failure) {
      throw S3Errors.classifyConnectionFailure(failure, settings);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    client.close();
  }
}
