package dev.weir.gateway.clients;

import dev.weir.policy.ClientSettings;
import dev.weir.request.Latin1Text;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The database of {@code clients.sql}. Each read has a connection of its own. */
final class ClientDatabase {
  private static final int ROWS_AT_ONCE = 10_000;
  private static final int CONNECT_SECONDS = 5;
  private static final int SILENCE_SECONDS = 30;

  /** The driver logs a URL that it cannot read, password and all. Held so that it stays off. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  private final ClientSettings.SqlSettings sql;
  private final Properties properties = new Properties();

  ClientDatabase(ClientSettings.SqlSettings sql) {
    this.sql = sql;
    DRIVER_LOG.setLevel(Level.OFF);
    if (sql.user() != null) {
      properties.setProperty("user", sql.user());
    }
    if (sql.password() != null) {
      properties.setProperty("password", sql.password());
    }
    if (sql.url().startsWith("jdbc:postgresql:")) {
      properties.setProperty("ApplicationName", "weir");
      properties.setProperty("connectTimeout", String.valueOf(CONNECT_SECONDS));
      properties.setProperty("loginTimeout", String.valueOf(CONNECT_SECONDS));
      properties.setProperty("socketTimeout", String.valueOf(SILENCE_SECONDS + CONNECT_SECONDS));
    }
  }

  ClientTableQuery read() throws SQLException {
    try (Connection connection = DriverManager.getConnection(sql.url(), properties)) {
      // Only within a transaction are rows streamed, and writes refused.
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      try (Statement statement = connection.createStatement()) {
        statement.setFetchSize(ROWS_AT_ONCE);
        statement.setQueryTimeout(SILENCE_SECONDS);
        ClientTableQuery reading;
        try (ResultSet rows = statement.executeQuery(sql.query())) {
          reading = new ClientTableQuery(rows);
        }
        connection.rollback();
        return reading;
      }
    }
  }

  /** One line on a failure, without the URL or the password. */
  String describe(Throwable failure) {
    String text = Objects.toString(failure.getMessage(), failure.getClass().getSimpleName());
    text = text.replace(sql.url(), "its url").replaceAll("(?i)(password=)\\S+", "$1...");
    if (sql.password() != null && !sql.password().isEmpty()) {
      text = text.replace(sql.password(), "...");
    }
    return Latin1Text.printable(sql.redactor().over(text.lines().findFirst().orElse("")));
  }
}
