package io.rowferry.api.store;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.rowferry.workflows.inspect.Poolers;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.secret.DataDirectory;
import io.rowferry.workflows.secret.Redaction;
import io.rowferry.workflows.secret.StoreUrl;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.CoreErrorCode;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.flywaydb.core.api.exception.FlywayValidateException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * The settings under {@code rowferry.store}.
 *
 * @param url by default a SQLite file in the data directory
 */
@ConfigurationProperties("rowferry.store")
public record StoreSettings(
    @Nullable String url, @Nullable String user, @Nullable String password) {
  static final String SQLITE = "jdbc:sqlite:";
  static final String POSTGRES = "jdbc:postgresql:";
  static final String FILE = "metadata.sqlite";
  private static final String SCHEMA = "rowferry";

  /** Connects, and brings the tables up to date. */
  public MetadataStore open(DataDirectory directory) {
    String address = url == null || url.isBlank() ? defaultUrl(directory) : url;
    HikariConfig pool = new HikariConfig();
    pool.setJdbcUrl(address);
    pool.setPoolName("store");
    pool.setConnectionTimeout(3000);
    // Tables that a later release has changed must not be written by this one.
    FluentConfiguration migrations =
        Flyway.configure()
            .ignoreMigrationPatterns(new String[0])
            .javaMigrations(new RunAddressMigration());
    if (address.startsWith(SQLITE)) {
      Map.of(
              "journal_mode",
              "WAL",
              "busy_timeout",
              "10000",
              "transaction_mode",
              "IMMEDIATE",
              "foreign_keys",
              "true",
              "secure_delete",
              "true")
          .forEach(pool::addDataSourceProperty);
    } else if (address.startsWith(POSTGRES) && !StoreUrl.hasUnescapedPassword(address)) {
      pool.setUsername(user);
      pool.setPassword(password);
      pool.addDataSourceProperty("socketTimeout", "60");
      pool.addDataSourceProperty("logServerErrorDetail", "false");
      // An API replica that freezes during a write must not block the others for ever.
      pool.setConnectionInitSql(
          "SET search_path = "
              + SCHEMA
              + "; SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '15s'");
      migrations.schemas(SCHEMA);
      refuseTransactionPooler(pool);
    } else {
      throw StepFailure.permanent(
          "The metadata store's URL must begin with "
              + POSTGRES
              + " or "
              + SQLITE
              + ", and its password belongs in ROWFERRY_STORE_PASSWORD.");
    }
    return open(pool, migrations);
  }

  /** Flyway and the store's SET statements need a session that no other client shares. */
  private void refuseTransactionPooler(HikariConfig pool) {
    DriverManagerDataSource direct = new DriverManagerDataSource(pool.getJdbcUrl());
    direct.setUsername(user);
    direct.setPassword(password);
    direct.setConnectionProperties(pool.getDataSourceProperties());
    boolean shared;
    try (Connection one = direct.getConnection();
        Connection other = direct.getConnection()) {
      shared = Poolers.shareBackends(() -> backend(one), () -> backend(other));
    } catch (SQLException | RuntimeException e) {
      throw unusable(
          pool, String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
    if (shared) {
      throw unusable(
          pool,
          "it is behind a connection pooler in transaction mode. Give the address of the server itself, or of a pool in session mode");
    }
  }

  private static long backend(Connection connection) {
    return requireNonNull(
        new JdbcTemplate(new SingleConnectionDataSource(connection, true))
            .queryForObject("SELECT pg_backend_pid()", Long.class));
  }

  private static MetadataStore open(HikariConfig pool, FluentConfiguration migrations) {
    HikariDataSource source = new HikariDataSource();
    pool.copyStateTo(source);
    try {
      migrations.dataSource(source).load().migrate();
      return new MetadataStore(source);
    } catch (FlywayValidateException e) {
      source.close();
      throw unusable(pool, "its tables are those of another, probably later, release of Rowferry");
    } catch (RuntimeException e) {
      source.close();
      boolean foreign =
          e instanceof FlywayException failure
              && failure.getErrorCode()
                  == CoreErrorCode.NON_EMPTY_SCHEMA_WITHOUT_SCHEMA_HISTORY_TABLE;
      throw unusable(
          pool,
          foreign
              ? "it has other tables, and is not a store of Rowferry's"
              : String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
    }
  }

  private static StepFailure unusable(HikariConfig pool, String cause) {
    return StepFailure.permanent(
        "The metadata store at "
            + StoreUrl.of(pool.getJdbcUrl()).place()
            + " cannot be opened: "
            + Redaction.of(cause, pool.getJdbcUrl(), pool.getUsername(), Map.of()));
  }

  private static String defaultUrl(DataDirectory directory) {
    try {
      // SQLite gives its other files the permissions of this one.
      directory.createOnce(FILE, "");
    } catch (IOException e) {
      throw StepFailure.permanent(
          "Cannot write to "
              + directory.path()
              + ". Name another folder in ROWFERRY_DATA_DIR, or set ROWFERRY_STORE_URL.");
    }
    return SQLITE + directory.path().resolve(FILE).toUri();
  }

  @Override
  public String toString() {
    return "Store settings";
  }
}
