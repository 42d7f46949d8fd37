package io.rowferry.api.audit;

import io.rowferry.api.store.Page;
import io.rowferry.api.store.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Accounts")
@RestController
record AuditController(AuditLog auditLog) {
  record AuditPage(List<AuditLog.Entry> entries, @Nullable String next) {}

  @Operation(summary = "List who did what, newest first")
  @GetMapping("/api/audit")
  AuditPage audit(
      @RequestParam(required = false) @Nullable String user,
      @RequestParam(required = false) @Nullable String action,
      @RequestParam(required = false) @Nullable String subject,
      @ParameterObject Paging paging) {
    Page<AuditLog.Entry> page = auditLog.list(user, action, subject, paging);
    return new AuditPage(page.items(), page.next());
  }
}
