package io.rowferry.api.problem;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.rowferry.workflows.job.InvalidJobException;
import io.temporal.client.WorkflowServiceException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.core.AuthenticationException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import org.springframework.web.servlet.resource.NoResourceFoundException;

/**
 * Turns every failure into a problem document. None repeats the request, which may hold secrets.
 */
@RestControllerAdvice
final class ProblemHandler extends ResponseEntityExceptionHandler {
  @ExceptionHandler
  ProblemDetail invalidJob(InvalidJobException failure) {
    String subject = failure.field().isEmpty() ? "The body" : failure.field();
    return Problem.inField(failure.field(), subject + " " + failure.problem() + ".").getBody();
  }

  @ExceptionHandler
  ProblemDetail forbidden(AccessDeniedException failure) {
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.FORBIDDEN, "Only an administrator may do this.");
  }

  @ExceptionHandler({DataAccessException.class, TransactionException.class})
  ProblemDetail storeFailed(RuntimeException failure) {
    logger.warn(
        "A call to the metadata store failed: "
            + NestedExceptionUtils.getMostSpecificCause(failure));
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.SERVICE_UNAVAILABLE,
        "The metadata store failed; the API's log says why. Try again.");
  }

  @ExceptionHandler
  ResponseEntity<ProblemDetail> unauthenticated(AuthenticationException failure) {
    if (failure.getCause() instanceof DataAccessException outage) {
      return ResponseEntity.of(storeFailed(outage)).build();
    }
    return ResponseEntity.status(HttpStatus.UNAUTHORIZED)
        .header(HttpHeaders.WWW_AUTHENTICATE, "Bearer")
        .body(
            ProblemDetail.forStatusAndDetail(
                HttpStatus.UNAUTHORIZED,
                "The token is missing, expired or invalid. Get one from POST /auth/signin and send it as 'Authorization: Bearer TOKEN'."));
  }

  @ExceptionHandler({StatusRuntimeException.class, WorkflowServiceException.class})
  ProblemDetail temporalFailed(RuntimeException failure) {
    Status status = Status.fromThrowable(failure);
    logger.warn("A call to Temporal failed: " + status.getCode() + ": " + status.getDescription());
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.SERVICE_UNAVAILABLE,
        "The call to Temporal failed ("
            + status.getCode()
            + "). Check that it runs at TEMPORAL_ADDRESS, then try again.");
  }

  @ExceptionHandler
  ProblemDetail unexpected(RuntimeException failure) {
    logger.error("A request failed.", failure);
    return ProblemDetail.forStatusAndDetail(
        HttpStatus.INTERNAL_SERVER_ERROR, "The request failed; the API's log says why.");
  }

  @Override
  protected ResponseEntity<Object> handleHttpMessageNotReadable(
      HttpMessageNotReadableException failure,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return ResponseEntity.badRequest()
        .body(
            ProblemDetail.forStatusAndDetail(
                status, "The body must be a JSON object with this route's fields."));
  }

  @Override
  protected ResponseEntity<Object> handleHttpMediaTypeNotSupported(
      HttpMediaTypeNotSupportedException failure,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return ResponseEntity.status(status)
        .body(
            ProblemDetail.forStatusAndDetail(
                status, "Send the body with 'Content-Type: application/json'."));
  }

  @Override
  protected ResponseEntity<Object> handleNoResourceFoundException(
      NoResourceFoundException failure,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return ResponseEntity.status(status)
        .body(ProblemDetail.forStatusAndDetail(status, "There is no such route."));
  }
}
