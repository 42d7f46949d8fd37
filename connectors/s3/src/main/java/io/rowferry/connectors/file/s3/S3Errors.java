package io.rowferry.connectors.file.s3;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.StoreException.Kind;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Classifies what S3 answers, and why it did not. */
final class S3Errors {
  private S3Errors() {}

  static String code(AwsServiceException answer) {
    AwsErrorDetails details = answer.awsErrorDetails();
    return details == null ? "" : requireNonNullElse(details.errorCode(), "");
  }

  static StoreException refused(AwsServiceException answer, S3Settings settings, String key) {
    String code = code(answer);
    int status = answer.statusCode();
    AwsErrorDetails details = answer.awsErrorDetails();
    String said =
        details == null || details.errorMessage() == null
            ? "HTTP status " + status
            : details.errorMessage().strip() + " (" + code + ")";
    String place = settings + "/" + key;
    return switch (code) {
      case "NoSuchBucket", "InvalidBucketName" ->
          permanent(
              "There is no bucket %s at %s.".formatted(settings.bucket(), settings.endpoint()));
      case "InvalidAccessKeyId" -> permanent("S3 does not know the accessKey.");
      case "SignatureDoesNotMatch" -> permanent("The secretKey is not that of the accessKey.");
      case "InvalidToken", "InvalidTokenId", "ExpiredToken", "TokenRefreshRequired" ->
          permanent("The sessionToken is wrong or has expired.");
      case "AuthorizationHeaderMalformed",
          "PermanentRedirect",
          "TemporaryRedirect",
          "InvalidRegion",
          "IllegalLocationConstraintException" ->
          permanent(
              "Check the URL's endpoint and the parameter region, now %s. S3 says: %s"
                  .formatted(settings.region(), said));
      case "AccessDenied", "AllAccessDisabled" ->
          new StoreException(Kind.DENIED, "S3 denies access to " + place + ": " + said, null, null);
      // Another attempt at the same work abandons this one's upload.
      case "NoSuchUpload",
          "PreconditionFailed",
          "ConditionalRequestConflict",
          "OperationAborted",
          "RequestTimeout",
          "IncompleteBody",
          "BadDigest",
          "InternalError",
          "SlowDown" ->
          new StoreException(Kind.TRANSIENT, place + ": " + said, null, answer);
      default -> {
        boolean passing =
            status == 408 || status == 429 || (status >= 500 && status != 501 && status != 507);
        yield new StoreException(
            passing ? Kind.TRANSIENT : Kind.PERMANENT, place + ": " + said, null, answer);
      }
    };
  }

  static StoreException unanswered(Exception failure, S3Settings settings) {
    Throwable deepest = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String reason = String.valueOf(cause.getMessage());
      if (cause instanceof CertificateException) {
        return permanent("The certificate of " + settings.endpoint() + " is refused: " + reason);
      } else if (cause instanceof SSLException && reason.contains("SSL message")) {
        return permanent(
            settings.endpoint().getAuthority()
                + " does not speak HTTPS. For plain HTTP, set the parameter"
                + " secure-connection=false.");
      } else if (cause instanceof UnknownHostException) {
        return StoreException.retryable(
            "The host " + settings.endpoint().getHost() + " is unknown. " + S3Settings.FORM);
      }
      deepest = cause;
    }
    return new StoreException(
        Kind.TRANSIENT,
        "No answer from " + settings.endpoint() + ": " + deepest.getMessage(),
        null,
        failure);
  }

  private static StoreException permanent(String message) {
    return StoreException.permanent(message);
  }
}
