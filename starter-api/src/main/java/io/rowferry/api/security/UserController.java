package io.rowferry.api.security;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.api.problem.Problem;
import io.rowferry.api.request.Names;
import io.rowferry.api.store.Page;
import io.rowferry.api.store.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.HttpStatus;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes that make, show, change and remove users. */
@Tag(name = "Accounts")
@RestController
final class UserController {
  record SignUp(@Nullable String username, @Nullable String password, @Nullable Role role) {
    @Override
    public String toString() {
      return "Sign-up";
    }
  }

  record UserChange(@Nullable Role role, @Nullable String password) {
    @Override
    public String toString() {
      return "User change";
    }
  }

  record User(String username, Role role, Instant createdAt) {
    static User of(Account account) {
      return new User(account.name(), account.role(), account.createdAt());
    }
  }

  record UserPage(List<User> users, @Nullable String next) {}

  /** With {@code temporalUi}, the address of the namespace in Temporal's Web UI, if it is known. */
  record Me(String username, Role role, @Nullable String temporalUi) {}

  private final Accounts accounts;
  private final SignInThrottle throttle;
  private final @Nullable String temporalUi;

  UserController(
      Accounts accounts,
      SignInThrottle throttle,
      @Value("${rowferry.temporal-ui}") String temporalUi,
      @Value("${spring.temporal.namespace}") String namespace) {
    this.accounts = accounts;
    this.throttle = throttle;
    this.temporalUi =
        temporalUi.isBlank()
            ? null
            : temporalUi.replaceFirst("/+$", "") + "/namespaces/" + namespace;
  }

  @Operation(summary = "Create an account; only for administrators, unless sign-up is open")
  @PostMapping("/auth/signup")
  @ResponseStatus(HttpStatus.CREATED)
  User signUp(
      @AuthenticationPrincipal @Nullable Caller caller,
      @RequestBody SignUp signUp,
      HttpServletRequest request) {
    String name = Names.checked(signUp.username(), "username");
    Role role = requireNonNullElse(signUp.role(), Role.USER);
    if (caller == null || !caller.isAdmin()) {
      if (role != Role.USER) {
        throw Problem.inField(
            HttpStatus.FORBIDDEN,
            "role",
            "Only an administrator may create another administrator.");
      }
      throttle.attempt("", request.getRemoteAddr(), Instant.now());
    }
    String hash = PasswordHashes.ofNew(signUp.password(), "password");
    return User.of(accounts.create(caller == null ? name : caller.name(), name, role, hash));
  }

  @Operation(summary = "Show who the token stands for")
  @GetMapping("/api/me")
  Me me(@AuthenticationPrincipal Caller caller) {
    return new Me(caller.name(), caller.role(), temporalUi);
  }

  @Operation(summary = "List the users")
  @GetMapping("/api/users")
  UserPage users(@ParameterObject Paging paging) {
    Page<Account> page = accounts.list(paging);
    return new UserPage(page.items().stream().map(User::of).toList(), page.next());
  }

  @Operation(summary = "Give a user another role, another password, or both")
  @PutMapping("/api/users/{name}")
  User changeUser(
      @AuthenticationPrincipal Caller caller,
      @PathVariable String name,
      @RequestBody UserChange change) {
    String hash =
        change.password() == null ? null : PasswordHashes.ofNew(change.password(), "password");
    return User.of(accounts.update(caller.name(), name, change.role(), hash));
  }

  @Operation(summary = "Remove a user, with their grants and tokens")
  @DeleteMapping("/api/users/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void removeUser(@AuthenticationPrincipal Caller caller, @PathVariable String name) {
    accounts.delete(caller.name(), name);
  }
}
